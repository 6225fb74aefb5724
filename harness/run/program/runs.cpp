#include "run/program/runs.h"

#include <fcntl.h>

#include <csignal>

#include "run/program/kept_input.h"
#include "run/program/originals/settings.h"
#include "run/program/recording.h"

namespace overlab::program {
namespace {

constexpr std::chrono::seconds long_rerun(5);

volatile std::sig_atomic_t was_interrupted = 0;

/// While it lives, Ctrl-C ends the program and not us, and its stdout goes where it was asked to.
class Foreground {
 public:
  explicit Foreground(bool output_to_stderr) {
    // A handler, unlike ignoring the signal, is not passed on to the program.
    struct sigaction action {};
    was_interrupted = 0;
    action.sa_handler = [](int) { was_interrupted = 1; };
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, &interrupt_);
    if (!output_to_stderr) return;
    stdout_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    if (stdout_) dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  Foreground(const Foreground&) = delete;
  Foreground& operator=(const Foreground&) = delete;

  ~Foreground() {
    sigaction(SIGINT, &interrupt_, nullptr);
    if (stdout_) dup2(stdout_.get(), STDOUT_FILENO);
  }

 private:
  struct sigaction interrupt_ {};
  Descriptor stdout_;
};

}  // namespace

Runs::Runs(const TraceOptions& options) : options_(options), root_(fs::canonical(folder_.path())) {}

Trace Runs::first() {
  // The simulator keeps the time limit itself, unless the program takes its signal away.
  constexpr std::chrono::minutes time_for_kernels(30);
  sandbox::Limits limits{.time = options_.timeout};
  if (options_.simulated && limits.time.count() > 0) limits.time += time_for_kernels;

  const TempDir journals(root_);
  Environment environment = recording_environment(options_, Measure::times, journals.path());
  std::optional<KeptInput> input;
  if (options_.exact) {
    fs::create_directory(root_ / "originals");
    environment[originals::folder_variable] = root_ / "originals";
    input_ = input.emplace(root_ / "input").file();
  }
  std::optional<Foreground> foreground(options_.output_to_stderr);
  const auto start = std::chrono::steady_clock::now();
  const sandbox::Outcome outcome = sandbox::run({.argv = options_.command,
                                                 .environment = std::move(environment),
                                                 .streams = sandbox::Streams::inherited,
                                                 .limits = limits});
  first_took_ = std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - start);
  foreground.reset();
  input.reset();
  return read_recording(journals.path(), outcome, options_);
}

Trace Runs::exact(Duration limit, bool loads_eagerly) {
  const TempDir journals(root_);
  TraceOptions options = options_;
  options.timeout = limit;
  options.loads_eagerly = loads_eagerly;
  const Environment environment = recording_environment(options, Measure::bytes, journals.path());
  const sandbox::Outcome outcome = again(environment, limit);
  if (outcome.ending == sandbox::Ending::stopped)
    return {.problem = "the second run was interrupted"};
  return read_recording(journals.path(), outcome, options);
}

std::optional<std::string> Runs::output(Duration limit, std::optional<inject::Hold> hold) {
  const TempDir journals(root_);
  Environment environment = recording_environment(options_, Measure::times, journals.path());
  if (hold) environment[inject::Hold::variable] = hold->text();
  const sandbox::Outcome outcome = again(std::move(environment), limit);
  if (outcome.ending == sandbox::Ending::time_limit || outcome.ending == sandbox::Ending::stopped)
    return std::nullopt;
  return outcome.output + outcome.errors;
}

sandbox::Outcome Runs::again(Environment environment, Duration limit) {
  const TempDir files(root_);
  fs::copy(root_ / "originals", files.path(), fs::copy_options::recursive);
  environment[originals::folder_variable] = files.path();
  environment[originals::rerun_variable] = "1";
  // The shell opens the input from inside, so a file that the first run changed is as it was.
  std::vector<std::string> words{"/bin/sh", "-c", R"(exec "$@" <"$0")", input_};
  words.insert(words.end(), options_.command.begin(), options_.command.end());
  const Foreground foreground(false);
  sandbox::Process process({.argv = std::move(words),
                            .environment = std::move(environment),
                            .streams = sandbox::Streams::separate,
                            .limits = {.time = limit}});
  // It is in a session of its own, which Ctrl-C does not reach.
  constexpr Duration step(100);
  for (Duration waited = step; process.wait_for(step) == nullptr; waited += step) {
    if (was_interrupted != 0) return process.stop();
    if (waited == long_rerun && options_.on_long_rerun) options_.on_long_rerun();
  }
  return process.wait();
}

}  // namespace overlab::program
