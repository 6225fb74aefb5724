#include "run/check/runner_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/environment.h"
#include "base/text.h"
#include "model/format/file.h"
#include "run/check/time_limit.h"
#include "run/compile/cuda_parts.h"
#include "sim/runtime/engine_time.h"

namespace overlab::check {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Contexts are made one at a time, so many runners that start together wait for each other.
constexpr auto start_patience = 3min;
/// For a runner that is ending to say where it was.
constexpr auto last_words_patience = 2s;
constexpr std::uint64_t largest_reply = 256 * sandbox::mebibyte;

[[noreturn]] void cannot_start() {
  throw MachineError(fmt::format("cannot start a runner: {}", std::strerror(errno)));
}

/// Sealed at its size, so that the solution cannot shrink it under our mapping.
Descriptor sized_memory_file(std::uint64_t size) {
  Descriptor file(::memfd_create("outputs", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ::ftruncate(file.get(), static_cast<off_t>(size)) != 0) cannot_start();
  ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL);
  return file;
}

std::string before_variable(std::string first, const char* name) {
  const std::string rest = environment_value(name);
  return rest.empty() ? first : first + (first.empty() ? "" : ":") + rest;
}

/// Takes the rows and the devices from a fragment, and nothing that a runner has no say in.
RunnerProcess::Reply absorb(const std::string& text, Trace& trace) {
  Trace rows;
  const auto swap_rows = [&] {
    std::swap(rows.devices, trace.devices);
    std::swap(rows.dropped_records, trace.dropped_records);
    std::swap(rows.fault, trace.fault);
    std::swap(rows.streams, trace.streams);
    std::swap(rows.names, trace.names);
    std::swap(rows.sites, trace.sites);
    std::swap(rows.calls, trace.calls);
    std::swap(rows.operations, trace.operations);
  };
  swap_rows();
  try {
    decode_trace(text, "the runner's reply", rows);
  } catch (const InputError& error) {
    swap_rows();
    throw MachineError(error.what());
  }
  swap_rows();
  RunnerProcess::Reply reply;
  if (rows.lab && !rows.lab->phases.empty()) reply.phase = rows.lab->phases.front();
  if (rows.lab && !rows.lab->failures.empty()) reply.failure = rows.lab->failures.front();
  return reply;
}

}  // namespace

fs::path runner_program(const compile::Toolkit& toolkit, bool gpu) {
  return compile::cuda_parts(toolkit) / (gpu ? "overlab-run-gpu" : "overlab-run-sim");
}

std::map<std::string, std::string> runner_environment(const compile::Toolkit& toolkit) {
  const std::vector<std::string> libraries(toolkit.library_dirs.begin(),
                                           toolkit.library_dirs.end());
  return {{"LD_LIBRARY_PATH", before_variable(join(libraries, ":"), "LD_LIBRARY_PATH")},
          {"CUDA_MODULE_LOADING", "EAGER"},  // a lazy first launch would wait for the device
          {"CUDA_LAUNCH_BLOCKING", "0"},
          {"CUDA_DEVICE_MAX_CONNECTIONS", "8"},
          {"GLIBC_TUNABLES", before_variable("glibc.malloc.hugetlb=1", "GLIBC_TUNABLES")}};
}

RunnerProcess::RunnerProcess(const compile::Toolkit& toolkit, const Driver& driver,
                             const Options& options)
    : outputs_file_(sized_memory_file(driver.output_bytes())),
      solution_file_(::memfd_create("solution.so", MFD_CLOEXEC)),
      engine_time_file_(sized_memory_file(sizeof(sim::EngineTime))),
      outputs_(Mapping::view_of(outputs_file_.get(), driver.output_bytes())),
      engine_time_(Mapping::view_of(engine_time_file_.get(), sizeof(sim::EngineTime))) {
  std::array<int, 2> ends{};
  if (!solution_file_ || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    cannot_start();
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor runners_end(ends[1]);
  ::send(socket_.get(), &options.startup, sizeof options.startup, MSG_NOSIGNAL);

  // The time limit is kept here, where it is known what the time was spent on.
  sandbox::Command command{.argv = {runner_program(toolkit, options.gpu), driver.object()},
                           .environment = runner_environment(toolkit),
                           .descriptors = {runners_end.get(), outputs_file_.get(),
                                           solution_file_.get(), engine_time_file_.get()},
                           .limits = sandbox::Limits::for_student_code(0ms),
                           .isolation = options.isolation};
  if (!options.visible_gpus.empty()) {
    command.environment["CUDA_VISIBLE_DEVICES"] = options.visible_gpus;
  }
  if (options.few_copy_queues) command.environment["CUDA_DEVICE_MAX_COPY_CONNECTIONS"] = "2";
  if (command.isolation) {
    std::vector<fs::path>& readable = command.isolation->readable;
    readable.insert(readable.end(), toolkit.library_dirs.begin(), toolkit.library_dirs.end());
    readable.push_back(driver.object());
    command.isolation->gpu = options.gpu;
  }
  process_ = std::make_unique<sandbox::Process>(command);
}

RunnerProcess::Reply RunnerProcess::greet(Trace& trace) {
  Reply reply = await(start_patience, trace);
  if (reply.failure && reply.failure->kind == Failure::Kind::timeout) {
    throw MachineError("CUDA did not start within three minutes; check that nvidia-smi works");
  }
  return reply;
}

void RunnerProcess::offer(const fs::path& object) {
  if (!write_all(solution_file_.get(), read_file(object))) cannot_start();
  offered_ = true;
}

void RunnerProcess::send(const runner::Request& request) {
  ::send(socket_.get(), &request, sizeof request, MSG_NOSIGNAL);  // a dead runner shows in `await`
}

bool RunnerProcess::answers_within(Duration patience) const {
  return is_ready_by(Clock::now() + patience);
}

RunnerProcess::Duration RunnerProcess::engine_time() const {
  return reinterpret_cast<const sim::EngineTime*>(engine_time_.data())->total();
}

double RunnerProcess::free_share() {
  process_->signal(SIGSTOP);
  const double share = free_share_of_a_core();
  process_->signal(SIGCONT);
  return share;
}

bool RunnerProcess::is_ready_by(Deadline deadline) const {
  while (true) {
    // bubblewrap holds the socket open too, so the runner's end is watched apart.
    std::array<pollfd, 2> events{
        {{socket_.get(), POLLIN, 0}, {process_->ended_descriptor(), POLLIN, 0}}};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    const int ready =
        ::poll(events.data(), events.size(), std::clamp<long>(left.count(), 0, 60'000));
    if (ready > 0) return true;
    if (ready == 0 && left <= 0ms) return false;
  }
}

RunnerProcess::Read RunnerProcess::read(void* bytes, std::size_t size, Deadline deadline) {
  for (std::size_t done = 0; done < size;) {
    if (!is_ready_by(deadline)) return Read::late;
    const ssize_t count =
        ::recv(socket_.get(), static_cast<char*>(bytes) + done, size - done, MSG_DONTWAIT);
    if (count <= 0) return Read::ended;
    done += count;
  }
  return Read::done;
}

RunnerProcess::Read RunnerProcess::read_message(runner::Header& header, std::string& text,
                                                Deadline deadline) {
  if (const Read result = read(&header, sizeof header, deadline); result != Read::done)
    return result;
  if (header.size > largest_reply || header.reply > runner::Reply::last_fragment) {
    throw MachineError("the runner's reply makes no sense; the solution may have written to it");
  }
  text.resize(header.size);
  return read(text.data(), text.size(), std::max(deadline, Clock::now() + last_words_patience));
}

RunnerProcess::Reply RunnerProcess::await(Duration patience, Trace& trace) {
  runner::Header header;
  std::string text;
  const Read result = read_message(header, text, Clock::now() + patience);
  if (result == Read::ended) return {.failure = cause_of_death()};
  if (result == Read::done) {
    return header.reply == runner::Reply::failure ? last_words(text, trace) : absorb(text, trace);
  }

  process_->signal(runner::time_is_up);
  const bool answered =
      read_message(header, text, Clock::now() + last_words_patience) == Read::done &&
      header.reply == runner::Reply::failure;
  Reply reply = answered ? last_words(text, trace) : Reply{};
  reply.failure = {.kind = Failure::Kind::timeout,
                   .site = reply.failure ? reply.failure->site : Site{}};
  return reply;
}

RunnerProcess::Reply RunnerProcess::last_words(const std::string& failure_text, Trace& trace) {
  Trace scratch;
  Reply brief{.failure = absorb(failure_text, scratch).failure};
  if (!brief.failure) throw MachineError("the runner ended and gave no reason");
  runner::Header header;
  std::string text;
  try {
    if (read_message(header, text, Clock::now() + last_words_patience) == Read::done) {
      if (Reply full = absorb(text, trace); full.failure) return full;
    }
  } catch (const MachineError&) {  // the crash damaged the trace; its cause is known already
  }
  return brief;
}

Failure RunnerProcess::cause_of_death() {
  using sandbox::Ending;
  const sandbox::Outcome* ended = process_->wait_for(last_words_patience);
  const sandbox::Outcome& outcome = ended != nullptr ? *ended : process_->stop();
  // Only the kernel, short of memory, or a person sends these.
  const bool from_outside =
      outcome.ending == Ending::signalled && (outcome.code == SIGKILL || outcome.code == SIGTERM);
  if (!offered_ || from_outside) {
    const std::string said(offered_ ? "" : trim(outcome.output));
    return {.kind = Failure::Kind::machine,
            .message = "overlab's runner " + outcome.describe() + (said.empty() ? "" : ": " + said),
            .help = "run `overlab doctor`"};
  }
  if (outcome.ending == Ending::output_limit) {
    return {
        .kind = Failure::Kind::timeout,
        .message = fmt::format("the solution printed more than {} MB, and was stopped",
                               sandbox::Limits::for_student_code(0ms).output / sandbox::mebibyte),
        .help = "look for a loop that prints and never ends"};
  }
  return {.kind = Failure::Kind::crash,
          .message = "the solution " + outcome.describe(),
          .help = "`overlab build` makes a program that a debugger can run"};
}

std::string RunnerProcess::finish(bool wait) {
  if (!wait && !process_->has_output()) {
    // If this program exits first, the runner's keeper finishes the job.
    std::thread([process = std::move(process_)] { process->stop(); }).detach();
    return {};
  }
  const sandbox::Outcome& outcome = process_->stop();
  return outcome.output_cut ? outcome.output + "\n[the rest is not shown]\n" : outcome.output;
}

}  // namespace overlab::check
