#include "run/check/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <random>

#include "base/text.h"
#include "judge/score/score.h"
#include "run/cases/cases.h"
#include "run/check/gpus.h"
#include "run/check/imports.h"
#include "run/check/probes.h"
#include "run/check/rounds.h"
#include "run/compile/compile.h"

namespace overlab::check {
namespace {

/// The GPUs that were noted in the cache are not the ones that the runner found.
struct StaleGpuList : MachineError {
  StaleGpuList() : MachineError("the GPUs that CUDA shows keep changing") {}
};

/// Below 2^53, so that every reader of JSON keeps it exactly.
std::uint64_t random_seed() {
  std::random_device source;
  return (std::uint64_t{source()} << 32 | source()) >> 11;
}

/// The visible GPUs, the chosen one first; none for the simulator.
std::vector<Gpu> usable_gpus(const Options& options) {
  if (!wants_gpu(options.backend)) return {};
  std::vector<Gpu> gpus = remembered_gpus(options.cache);
  if (options.gpu.empty()) return gpus;
  const auto chosen = std::ranges::find(gpus, options.gpu, &Gpu::uuid);
  if (chosen == gpus.end()) throw StaleGpuList();
  std::rotate(gpus.begin(), chosen, gpus.end());
  return gpus;
}

compile::Options compile_options(const Options& options, const std::vector<Gpu>& gpus) {
  return {.architecture = gpus.empty() ? 0 : gpus.front().architecture,
          .isolation = options.isolation,
          .cache = options.cache};
}

/// Takes one submission from source to Trace.
class Recording {
 public:
  Recording(const Lab& lab, const compile::Sources& sources, const Options& options, Trace& trace)
      : lab_(lab),
        sources_(sources),
        options_(options),
        trace_(trace),
        toolkit_(compile::require_toolkit()),
        gpus_(usable_gpus(options)),
        driver_(
            compile::compile_driver(toolkit_, lab.driver, lab.dir, compile_options(options, gpus_)),
            lab.driver) {}

  void run() {
    trace_.lab->jobs = driver_.jobs();
    const RunnerProcess::Options placement = place();
    // Both of these work while nvcc does.
    runner_.emplace(toolkit_, driver_, placement);
    Expected expected(driver_.definition(), trace_.lab->seed, placement.gpu ? 3 : 2);

    compile::Compiled compiled =
        compile::compile_solution(toolkit_, sources_, compile_options(options_, gpus_));
    if (compiled.failure) return failures().push_back(std::move(*compiled.failure));
    SourceLines lines(compiled.object, sources_);
    for (const char* name : lab::entry_names) {
      if (const auto frame = lines.resolver().find_definition(name)) {
        trace_.lab->entry_points[name] = {frame->file, frame->line, frame->function};
      }
    }
    failures() =
        inspect_symbols(compiled.object, sources_, lines.resolver(), driver_.kernel_symbols());
    if (!failures().empty() || !greet()) return;

    runner_->offer(compiled.object);
    const auto start_twin = [&]() -> Twin::Started {
      Build& build = build_for_simulator(compiled.object);
      return {start_simulator(build.object, {}, false), &build.lines};
    };
    Twin twin(start_twin, trace_, options_.timeout);
    Rounds(*runner_, expected, lines, trace_,
           {lab_.rubric.thresholds, options_.timeout, uuids_, placement.gpu ? &twin : nullptr})
        .run_all();
    point_at_undefined_name();
    const bool may_linger = !options_.wait_for_runner && placement.gpu && !gpus_[0].exclusive;
    trace_.output = runner_->finish(!may_linger || !failures().empty());
    if (!failures().empty()) return;
    if (for_simulator_) {
      probe(for_simulator_->object, for_simulator_->lines);
    } else {
      probe(compiled.object, lines);
    }
  }

 private:
  struct Build {
    Build(fs::path compiled, const compile::Sources& sources)
        : object(std::move(compiled)), lines(object, sources) {}

    fs::path object;
    SourceLines lines;
  };

  /// What is built for a GPU has no PTX. This is the very object that a machine without one runs.
  /// Code that compiles only for the GPU keeps `otherwise`, which the simulator then refuses.
  Build& build_for_simulator(const fs::path& otherwise) {
    const compile::Compiled compiled =
        compile::compile_solution(toolkit_, sources_, compile_options(options_, {}));
    return for_simulator_.emplace(compiled.failure ? otherwise : compiled.object, sources_);
  }

  std::unique_ptr<RunnerProcess> start_simulator(const fs::path& object,
                                                 const model::DeviceModel& device, bool probing) {
    const runner::Startup startup{.devices = driver_.definition().devices,
                                  .simulated = device,
                                  .time_limit = options_.timeout.count() * millisecond,
                                  .probing = probing};
    auto runner = std::make_unique<RunnerProcess>(
        toolkit_, driver_,
        RunnerProcess::Options{.isolation = options_.isolation, .startup = startup});
    runner->offer(object);
    return runner;
  }

  void probe(const fs::path& object, SourceLines& lines) {
    const auto start = [&](const model::DeviceModel& device) {
      return start_simulator(object, device, true);
    };
    Probes probes(start, lines, trace_);
    const Analysis analysis = analyze(trace_, lab_.rubric.thresholds, lab_.rubric.facts());
    for (const Probe::Kind kind : analysis.probes_wanted) probes.run(kind);
  }

  std::vector<Failure>& failures() { return trace_.lab->failures; }

  /// The solution sees as many devices as its lab has, on either back end.
  RunnerProcess::Options place() {
    const auto needed = static_cast<std::size_t>(driver_.definition().devices);
    const bool gpu = gpus_.size() >= needed;
    trace_.origin = gpu ? Origin::gpu : Origin::sim;
    if (!gpu && !gpus_.empty()) {
      trace_.limits.push_back(
          fmt::format("This lab needs {} and the machine has {}, so it is simulated.",
                      count_of(needed, "GPU"), gpus_.size()));
    }
    if (gpu && options_.few_copy_queues) {
      trace_.limits.emplace_back(
          "This run shared the GPU and had fewer copy queues than usual, so its times may be "
          "longer than it would have alone.");
    }
    for (std::size_t index = 0; gpu && index < needed; ++index) uuids_.push_back(gpus_[index].uuid);
    return {.gpu = gpu,
            .few_copy_queues = options_.few_copy_queues,
            .visible_gpus = gpus_.size() > 1 ? join(uuids_, ",") : "",
            .isolation = options_.isolation,
            .startup = {.devices = driver_.definition().devices,
                        .simulated = options_.simulated,
                        .time_limit = options_.timeout.count() * millisecond}};
  }

  bool greet() {
    if (std::optional<Failure> failure = runner_->greet(trace_).failure) {
      if (trace_.measured()) forget_gpus(options_.cache);
      failure->site = {};
      failures().push_back(std::move(*failure));
      return false;
    }
    if (trace_.measured() && !trace_.devices.empty() && trace_.devices[0].name != gpus_[0].name) {
      throw StaleGpuList();
    }
    return true;
  }

  /// The loader knows the name that it could not find, but not the line.
  void point_at_undefined_name() {
    if (failures().empty() || failures()[0].kind != Failure::Kind::compile) return;
    const std::string& message = failures()[0].message;
    const Site site = first_mention(sources_, message.substr(0, message.find_first_of("( ")));
    if (!site.frames.empty()) failures()[0].site = site;
  }

  const Lab& lab_;
  const compile::Sources& sources_;
  const Options& options_;
  Trace& trace_;
  compile::Toolkit toolkit_;
  std::vector<Gpu> gpus_;
  Driver driver_;
  std::vector<std::string> uuids_;
  std::optional<RunnerProcess> runner_;
  std::optional<Build> for_simulator_;
};

Trace record(const Lab& lab, const compile::Sources& sources, const Options& options,
             bool may_retry) {
  Trace trace{.origin = wants_gpu(options.backend) ? Origin::gpu : Origin::sim,
              .lab = LabRun{.lab = lab.name,
                            .solution = sources.main().shown,
                            .seed = options.seed.value_or(random_seed())}};
  for (const compile::SourceFile& file : sources.files) trace.sources[file.shown] = file.text;
  try {
    Recording(lab, sources, options, trace).run();
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (may_retry && dynamic_cast<const StaleGpuList*>(&error) != nullptr) {
      forget_gpus(options.cache);
      return record(lab, sources, options, false);
    }
    trace.lab->failures.push_back({.message = error.what()});
  }
  return trace;
}

cases::Settings program_settings(const Options& options) {
  cases::Settings settings{.isolation = options.isolation,
                           .cache = options.cache,
                           .timeout = options.timeout,
                           .seed = options.seed.value_or(random_seed()),
                           .with_gpu = options.with_gpu};
  const std::vector<Gpu> gpus = usable_gpus(options);
  if (!gpus.empty()) settings.gpu = gpus.front().architecture;
  if (gpus.size() > 1) settings.gpu_uuid = gpus.front().uuid;
  return settings;
}

submitted::Program build_program(const Lab& lab, const Submission& submission,
                                 const cases::Settings& settings) {
  auto prepared = std::async(std::launch::async, [&] { cases::prepare(lab, settings); });
  submitted::Program program = submitted::build(lab, {.solution = submission.solution,
                                                      .root = submission.root,
                                                      .program_line = submission.program_line,
                                                      .gpu = settings.gpu,
                                                      .isolation = settings.isolation,
                                                      .cache = settings.cache});
  prepared.get();
  return program;
}

Trace record_program(const Lab& lab, const Submission& submission, const Options& options) {
  try {
    const cases::Settings settings = program_settings(options);
    return cases::run_cases(lab, build_program(lab, submission, settings), settings);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (dynamic_cast<const StaleGpuList*>(&error) != nullptr) forget_gpus(options.cache);
    return {.origin = wants_gpu(options.backend) ? Origin::gpu : Origin::sim,
            .problem = error.what(),
            .case_run = CaseRun{.lab = lab.name, .solution = submission.solution.filename()}};
  }
}

bool precompile_solution(const Lab& lab, const Submission& submission, const Options& options) {
  const compile::Sources sources =
      compile::read_sources(submission.solution, lab.dir, submission.root);
  return !compile::compile_solution(compile::require_toolkit(), sources,
                                    compile_options(options, usable_gpus(options)))
              .failure;
}

}  // namespace

Backend parse_backend(const std::string& name) {
  if (name == "auto") return Backend::automatic;
  if (name == "gpu") return Backend::gpu;
  if (name == "sim") return Backend::sim;
  throw InputError(fmt::format("there is no back end '{}'; use auto, gpu or sim", name));
}

bool wants_gpu(Backend backend) {
  return backend == Backend::gpu || (backend == Backend::automatic && gpu_present());
}

Checked check(const Lab& lab, const Submission& submission, const Options& options) {
  if (lab.rubric.program) {
    return rescore(lab, record_program(lab, submission, options), submission.answers);
  }
  const compile::Sources sources =
      compile::read_sources(submission.solution, lab.dir, submission.root);
  return rescore(lab, record(lab, sources, options, true), submission.answers);
}

bool precompile(const Lab& lab, const Submission& submission, const Options& options) {
  try {
    if (!lab.rubric.program) return precompile_solution(lab, submission, options);
    return !build_program(lab, submission, program_settings(options)).failure;
  } catch (const MachineError&) {  // `check` reports it
    return false;
  }
}

Checked rescore(const Lab& lab, Trace trace, const std::optional<Answers>& answers) {
  if (lab.rubric.program ? !trace.case_run : !trace.lab) {
    throw InputError("this trace was not made by checking a lab of this kind");
  }
  if (trace.case_run) return score_cases(lab, std::move(trace), answers);
  Analysis analysis = analyze(trace, lab.rubric.thresholds, lab.rubric.facts());
  Result result = score(lab, trace, analysis, answers);
  return {std::move(trace), std::move(analysis), std::move(result)};
}

}  // namespace overlab::check
