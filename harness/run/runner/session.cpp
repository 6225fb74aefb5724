#include "run/runner/session.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <future>
#include <span>
#include <utility>

#include "base/demangle.h"
#include "base/error.h"

namespace overlab::runner {
namespace {

using Hidden = record::Recorder::Hidden;

/// Ends a loop that submits without end, long before memory does.
constexpr std::size_t most_calls = 400'000;
constexpr std::size_t most_probed_calls = 20'000;
/// A phase with more calls than this is of no use in the report of a crash or a timeout.
constexpr std::size_t most_last_calls = 20'000;

[[noreturn]] void refuse_unloadable(std::string_view complaint, bool simulated) {
  constexpr std::string_view marker = "undefined symbol: ";
  const std::size_t at = complaint.find(marker);
  if (at == complaint.npos) {
    fail(Failure::Kind::machine, fmt::format("cannot load the compiled solution: {}", complaint));
  }
  const std::string name(complaint.substr(at + marker.size()));
  if (simulated && (name.starts_with("cuda") || name.starts_with("__cuda"))) {
    fail(Failure::Kind::unsupported, fmt::format("the simulator does not have {}", name),
         "check this solution on a GPU");
  }
  fail(Failure::Kind::compile, fmt::format("{} is used but never defined", demangled(name)),
       "define it in the solution: only the CUDA runtime and the standard library are linked");
}

}  // namespace

void Session::start(const char* driver, BackendFactory make_backend) {
  const auto startup = Channel::receive<Startup>();
  const auto flooded = [] {
    fail(Failure::Kind::timeout,
         fmt::format("the solution made more than {} CUDA calls", most_calls),
         "look for a loop that never ends, or for pieces that are far too small");
  };
  backend_ = make_backend(
      {.describe = [this](const record::Launch& launch) { return kernels_.describe(launch); },
       .before_submit = [this](const record::Submission& next) { delays_.before_submit(next); },
       .flooded = flooded,
       .most_calls = startup.probing ? most_probed_calls : most_calls},
      startup);
  host_.emplace(*backend_, startup.time_limit);
  // While a GPU's context is made. The simulator counts threads, and has no context to wait for.
  std::future<void> mapped = std::async(
      backend_->measures() ? std::launch::async : std::launch::deferred, [this] { map_outputs(); });
  {
    const Hidden hidden;
    load_driver(driver);
    backend_->drain();
    cudaGetLastError();  // none of ours is left for the solution to find
  }
  mapped.get();
  channel_.send_rows(Reply::done, backend_->recorder(), std::nullopt);
}

void Session::load_driver(const char* path) {
  // Global, so that it serves the lab's kernels and host functions to the solution.
  void* driver = ::dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  void* define = driver == nullptr ? nullptr : ::dlsym(driver, lab::entry_symbol);
  if (define == nullptr) {
    throw MachineError(fmt::format("cannot load the lab's driver: {}", ::dlerror()));
  }
  lab_ = reinterpret_cast<const lab::Definition* (*)()>(define)();
  *lab_->services = &*host_;
  kernels_.add(*lab_);
  backend_->attach(*lab_);
}

void Session::map_outputs() {
  struct stat status {};
  ::fstat(outputs_descriptor, &status);
  void* pages = ::mmap(nullptr, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
                       outputs_descriptor, 0);
  if (pages == MAP_FAILED) throw MachineError("cannot map the memory for a round's output");
  outputs_ = static_cast<std::byte*>(pages);
  std::memset(outputs_, 0, status.st_size);  // not every kernel populates for writing
}

void Session::load_solution() {
  // Its threads live on, and memory that it corrupted can bring down the harness's own code.
  loaded_.emplace("between its functions");
  const Blame blame("while its globals were constructed");
  void* solution = ::dlopen(solution_path, RTLD_NOW | RTLD_LOCAL);
  if (solution == nullptr) refuse_unloadable(::dlerror(), !backend_->measures());
  for (std::size_t entry = 0; entry < entries_.size(); ++entry) {
    entries_[entry] = ::dlsym(solution, lab::entry_symbols[entry]);
  }
  const Hidden hidden;
  backend_->drain();
  backend_->recorder().settle();
}

void Session::handle(const Request& request) {
  std::optional<Phase> phase;
  std::optional<Blame> ours;
  if (request.phase == PhaseKind::control) ours.emplace(nullptr);
  switch (request.action) {
    case Action::load:
      load_solution();
      break;
    case Action::setup:
      phase = setup(request);
      break;
    case Action::prepare:
      prepare(request);
      break;
    case Action::run:
      phase = request.phase == PhaseKind::control ? run_control() : run(request);
      break;
    case Action::teardown:
      phase = teardown();
      break;
  }
  std::fflush(stdout);
  channel_.send_rows(Reply::done, backend_->recorder(), phase);
}

void Session::enter(lab::Entry entry) {
  constexpr std::array places{"in setup", "in run", "in teardown"};
  const auto index = static_cast<std::size_t>(entry);
  const Blame blame(places[index]);
  std::optional<double> result;
  backend_->as_solution([&] { result = lab_->enter(entry, entries_[index], job_->job()); });
  if (result) host_->report(returned_report, *result);
}

Phase Session::record_phase(PhaseKind kind, const Backend::Body& body,
                            const Backend::Body& at_return) {
  record::Recorder& recorder = backend_->recorder();
  Phase& phase = open_phase_.emplace(Phase{.kind = kind, .buffers = job_->describe()});
  if (kind == PhaseKind::timed || kind == PhaseKind::control) backend_->warm_up();
  phase.first_call = recorder.settle();
  phase.start = recorder.now();
  body();
  phase.end = recorder.now();
  phase.end_call = recorder.settle();
  at_return();

  phase.finished = backend_->drain();
  if (!phase.finished) {
    // The solution may never have asked, so the trace gets a call that shows the error.
    const auto failed = [](const Call& call) { return call.outcome == Outcome::failed; };
    const bool seen =
        std::ranges::any_of(std::span(recorder.lock()->calls).subspan(phase.first_call), failed);
    if (!seen) cudaDeviceSynchronize();
    phase.end_call = recorder.settle();
  }
  phase.reports = host_->take_reports();
  const Hidden hidden;
  cudaGetLastError();
  return *std::exchange(open_phase_, std::nullopt);
}

Phase Session::setup(const Request& request) {
  {
    const Hidden hidden;
    job_.emplace(lab_->jobs.at(request.job), backend_->recorder());
  }
  const auto body = [&] { enter(lab::Entry::setup); };
  Phase phase = record_phase(PhaseKind::setup, body, [&] { job_->require_usable(); });
  phase.buffers = job_->describe();
  return phase;
}

void Session::prepare(const Request& request) {
  const Hidden hidden;
  if (request.phase != PhaseKind::control) {
    const lab::Round round(request.seed, request.job, request.round);
    if (last_round_) job_->poison(*last_round_);
    job_->prepare(round);
    secret_ = round.secret();
    backend_->begin_round(secret_, request);
  } else if (!control_) {
    control_.emplace(*backend_, lab_->stand_in, last_timed_round_.value());
  }
  backend_->drain();
  cudaGetLastError();
}

Phase Session::run(const Request& request) {
  record::Recorder& recorder = backend_->recorder();
  host_->begin_round(secret_, job_->describe());
  recorder.watch_sources(request.phase == PhaseKind::delayed);
  delays_.begin(request, lab_->hold, recorder);
  const auto body = [&] { enter(lab::Entry::run); };
  last_round_ = record_phase(request.phase, body, [&] { job_->copy_outputs(outputs_); });
  delays_.end();
  recorder.watch_sources(false);
  host_->end_round();
  if (request.phase == PhaseKind::timed) last_timed_round_ = last_round_;
  return *last_round_;
}

Phase Session::run_control() {
  const auto body = [&] { control_->replay(); };
  Phase phase = record_phase(PhaseKind::control, body, [] {});
  phase.buffers = control_->buffers();
  return phase;
}

Phase Session::teardown() {
  {
    const Hidden hidden;
    control_.reset();
  }
  last_round_.reset();
  const auto body = [&] { enter(lab::Entry::teardown); };
  Phase phase = record_phase(PhaseKind::teardown, body, [] {});
  const Hidden hidden;
  job_.reset();
  cudaGetLastError();
  return phase;
}

void Session::send_last_words(Ending ending) {
  if (!backend_) return;
  record::Recorder& recorder = backend_->recorder();
  const auto touched = recorder.find_allocation(ending.bad_address);
  if (touched && touched->memory == Memory::device) {
    ending.failure.message += ", since the host used a pointer to device memory";
    ending.failure.help = "only kernels and CUDA's copies can reach memory from cudaMalloc";
  }
  const record::Recorder::Locked trace = recorder.lock();
  if (open_phase_) {
    open_phase_->end_call = static_cast<Id>(trace->calls.size());
    open_phase_->end = std::max(open_phase_->start, open_phase_->end);
    if (open_phase_->end_call - open_phase_->first_call > most_last_calls) return;
  }
  channel_.send_rows(Reply::last_fragment, recorder, open_phase_, ending.failure);
}

void serve(int argc, char** argv, BackendFactory make_backend) {
  if (argc != 2 || ::isatty(STDIN_FILENO) != 0) {
    fmt::print(stderr, "{} is started by `overlab check`, not by hand\n", argv[0]);
    leave(EXIT_FAILURE);
  }
  // Nothing here catches: an exception must reach std::terminate with its stack intact.
  Session session;
  watch_for_endings([&](Ending ending) { session.send_last_words(std::move(ending)); });
  session.start(argv[1], make_backend);
  while (true) session.handle(Channel::receive<Request>());
}

}  // namespace overlab::runner
