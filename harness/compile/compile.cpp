#include "compile/compile.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "compile/diagnosis.h"
#include "compile/scan.h"
#include "compile/stage.h"

namespace overlab::compile {
namespace {

constexpr const char* object_name = "overlab-object.so";

/// -Bsymbolic keeps a student's global named `err` or `step` from binding to glibc's.
Words shared_object(const Words& more) {
  Words words = {"-shared",
                 "-cudart=none",
                 "--no-device-link",
                 "-Xcompiler=-fPIC,-g1,-pipe",
                 "-Xlinker=-Bsymbolic",
                 "solution.cu",
                 "-o",
                 object_name};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Without NVTX and unused sections, Thrust no longer imports dlopen, which is forbidden. The
/// wrapped functions show the runner the host's copies and sleeps.
Words solution_words() {
  return shared_object(
      {"-DNVTX_DISABLE", "-U_FORTIFY_SOURCE", "-Xcompiler=-ffunction-sections,-fdata-sections",
       "-Xlinker=--gc-sections,--wrap=memcpy,--wrap=memmove,--wrap=memset",
       "-Xlinker=--wrap=sleep,--wrap=usleep,--wrap=nanosleep,--wrap=clock_nanosleep"});
}

fs::path cache_entry(const Toolkit& toolkit, const Options& options, Digest key,
                     const Words& words) {
  add_compiler(key, toolkit, options);
  key.add(join(words, " "));
  return fs::absolute(options.cache) / "objects" / (key.str() + ".so");
}

bool is_cached(const fs::path& object) {
  std::error_code missing;
  return fs::file_size(object, missing) > 0 && !missing;
}

/// The object arrives by one rename, and last, so that whoever finds it finds a whole entry.
void store(const Stage& stage, const fs::path& object, std::string_view output) {
  if (!output.empty()) write_file(fs::path(object).replace_extension(".txt"), output);
  fs::create_directories(object.parent_path());
  fs::rename(stage.dir() / object_name, object);
}

Failure machine_failure(const std::string& cause, const std::string& detail = "") {
  return {.kind = Failure::Kind::machine,
          .message = "the compiler could not do its work: " + cause,
          .help = "run `overlab doctor`",
          .detail = detail};
}

/// Whether this machine can compile a solution that holds nothing but the lab's header.
bool compiler_works(const Toolkit& toolkit, const Sources& sources, const Options& options) {
  Sources bare{.files = {{.staged = "solution.cu", .text = "#include \"lab.h\"\n"}},
               .supplied = sources.supplied};
  return Stage(toolkit, bare, options).nvcc(solution_words()).succeeded();
}

/// Decides whose fault a failed compile is.
Failure failure_of(const sandbox::Outcome& outcome, const Toolkit& toolkit, const Sources& sources,
                   const Options& options) {
  using sandbox::Ending;
  const Diagnosis said = diagnose(outcome.output, sources);
  const Site somewhere{{{.file = sources.main().shown, .line = 1}}};
  if (outcome.ending != Ending::exited) {
    // Time that the compiler spent waiting for a busy machine is not the student's doing.
    const bool starved = outcome.ending == Ending::time_limit &&
                         outcome.cpu_seconds < static_cast<double>(options.timeout.count()) / 2;
    if (starved || outcome.ending == Ending::signalled || outcome.ending == Ending::stopped) {
      return machine_failure("nvcc " + outcome.describe(), said.text);
    }
    return {.kind = Failure::Kind::compile,
            .message = "nvcc " + outcome.describe(),
            .help = "look for a huge array, or an include, macro or template that never ends",
            .detail = said.text,
            .site = somewhere};
  }
  if (!said.machine_trouble.empty()) return machine_failure(said.machine_trouble, said.text);

  Failure failure{.kind = Failure::Kind::compile,
                  .message = said.message,
                  .detail = said.text,
                  .site = {{said.place}}};
  if (said.place.line > 0) return failure;

  // An error in a header or at the end of the file may be the student's or the installation's.
  if (said.message.empty() || !compiler_works(toolkit, sources, options)) {
    return machine_failure(said.message.empty() ? "nvcc " + outcome.describe() : said.message,
                           said.text);
  }
  failure.site = somewhere;
  if (said.text.find("At end of source") != std::string::npos) {
    failure.site.frames[0].line = static_cast<int>(split(trim(sources.main().text), '\n').size());
    failure.help = "a brace, a bracket or a comment is not closed";
  }
  return failure;
}

Compiled compile_or_throw(const Toolkit& toolkit, const Sources& sources, const Options& options) {
  const Words words = solution_words();
  const bool host_only = !needs_device_pass(sources);
  Digest key;
  key.add(sources.digest()).add(host_only ? "host" : std::to_string(options.architecture));
  const fs::path object = cache_entry(toolkit, options, key, words);
  if (is_cached(object)) {
    const fs::path said = fs::path(object).replace_extension(".txt");
    return {.object = object,
            .warnings = fs::exists(said) ? diagnose(read_file(said), sources).text : "",
            .cached = true};
  }

  const Stage stage(toolkit, sources, options);
  std::optional<sandbox::Outcome> outcome;
  if (host_only) outcome = stage.host_steps(words);
  // The short way counts only if it worked, or stopped where nvcc would: at the student's line.
  if (!outcome || (outcome->ending == sandbox::Ending::exited && outcome->code != 0 &&
                   diagnose(outcome->output, sources).place.line == 0)) {
    outcome = stage.nvcc(words);
  }
  if (!outcome->succeeded()) return {.failure = failure_of(*outcome, toolkit, sources, options)};
  store(stage, object, outcome->output);
  return {.object = object, .warnings = diagnose(outcome->output, sources).text};
}

/// A copy of the stock course, such as the checkout, can use the stock course's drivers.
std::optional<fs::path> prebuilt(const Sources& sources, const fs::path& lab_dir) {
  const fs::path& driver = sources.main().path;
  const fs::path labs = layout::share_dir() / "course" / "labs";
  const fs::path stock_driver = labs / "drivers" / driver.filename();
  const fs::path stock_lab = labs / lab_dir.filename();
  const fs::path object =
      layout::lib_dir() / "drivers" / driver.filename().replace_extension(".so");
  const bool same = fs::exists(object) && fs::exists(stock_driver) && fs::exists(stock_lab) &&
                    read_sources(stock_driver, stock_lab).digest() == sources.digest();
  return same ? std::optional(object) : std::nullopt;
}

}  // namespace

Compiled compile_solution(const Toolkit& toolkit, const Sources& sources, const Options& options) {
  try {
    return compile_or_throw(toolkit, sources, options);
  } catch (const std::runtime_error& error) {
    return {.failure = machine_failure(error.what())};
  }
}

fs::path compile_driver(const Toolkit& toolkit, const fs::path& driver, const fs::path& lab_dir,
                        const Options& options) {
  Sources sources = read_sources(driver, lab_dir);
  if (const std::optional<fs::path> object = prebuilt(sources, lab_dir)) return *object;
  supply_lab_api(sources);

  // A driver is the course's own code.
  Options trusted = options;
  trusted.isolation.reset();
  const Words words = shared_object({"-O3", "-Xcompiler=-fvisibility=hidden"});
  Digest key;
  key.add(sources.digest()).add(std::to_string(options.architecture));
  const fs::path object = cache_entry(toolkit, trusted, key, words);
  if (is_cached(object)) return object;

  const Stage stage(toolkit, sources, trusted);
  const sandbox::Outcome outcome = stage.nvcc(words);
  if (!outcome.succeeded()) {
    const Failure failure = failure_of(outcome, toolkit, sources, trusted);
    if (failure.kind == Failure::Kind::machine)
      throw MachineError(failure.message + "\n" + failure.detail);
    throw InputError(
        fmt::format("the lab's driver {} does not compile:\n{}", driver.string(), failure.detail));
  }
  store(stage, object, "");
  return object;
}

}  // namespace overlab::compile
