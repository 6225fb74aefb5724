#include "run/compile/compile.h"

#include "base/error.h"
#include "run/compile/cache.h"
#include "run/compile/cuda_parts.h"
#include "run/compile/diagnosis.h"
#include "run/compile/scan.h"
#include "run/compile/stage.h"

namespace overlab::compile {
namespace {

/// -Bsymbolic keeps a student's global named `err` or `step` from binding to glibc's.
Words shared_object(const Words& more) {
  Words words = {"-shared",
                 "-cudart=none",
                 "--no-device-link",
                 "-Xcompiler=-fPIC,-g1,-pipe",
                 "-Xlinker=-Bsymbolic",
                 "solution.cu",
                 "-o",
                 product_name};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Without NVTX and unused sections, Thrust no longer imports dlopen, which is forbidden. The
/// wrapped functions show the runner the host's copies, frees and sleeps.
Words solution_words() {
  return shared_object(
      {"-lineinfo", "-DNVTX_DISABLE", "-U_FORTIFY_SOURCE",
       "-Xcompiler=-ffunction-sections,-fdata-sections",
       "-Xlinker=--gc-sections,--wrap=memcpy,--wrap=memmove,--wrap=memset",
       "-Xlinker=--wrap=free,--wrap=munmap",
       "-Xlinker=--wrap=_ZdlPv,--wrap=_ZdaPv,--wrap=_ZdlPvm,--wrap=_ZdaPvm",
       "-Xlinker=--wrap=_ZdlPvSt11align_val_t,--wrap=_ZdaPvSt11align_val_t",
       "-Xlinker=--wrap=_ZdlPvmSt11align_val_t,--wrap=_ZdaPvmSt11align_val_t",
       "-Xlinker=--wrap=sleep,--wrap=usleep,--wrap=nanosleep,--wrap=clock_nanosleep"});
}

Compiled compile_or_throw(const Toolkit& toolkit, const Sources& sources, const Options& options) {
  const Words words = solution_words();
  const bool host_only = !needs_device_pass(sources);
  Digest key;
  key.add(sources.digest()).add(host_only ? "host" : std::to_string(options.architecture));
  const fs::path object = cache_entry(toolkit, options, key, words);
  if (is_cached(object)) return {.object = object, .cached = true};

  const Stage stage(toolkit, sources, options);
  std::optional<sandbox::Outcome> outcome;
  if (host_only) outcome = stage.host_steps(words);
  // The short way counts only if it worked, or stopped where nvcc would: at the student's line.
  if (!outcome || (outcome->ending == sandbox::Ending::exited && outcome->code != 0 &&
                   diagnose(outcome->output, sources).place.line == 0)) {
    outcome = stage.nvcc(words);
  }
  if (!outcome->succeeded()) return {.failure = failure_of(*outcome, toolkit, sources, options)};
  store(stage, object);
  return {.object = object};
}

/// A driver that was built with overlab serves any course whose source for it is the same.
std::optional<fs::path> prebuilt(const Toolkit& toolkit, const Sources& sources,
                                 const fs::path& lab_dir) {
  const fs::path& driver = sources.main().path;
  const fs::path labs = layout::share_dir() / "prebuilt-from";
  const fs::path stock_driver = labs / "drivers" / driver.filename();
  const fs::path stock_lab = labs / lab_dir.filename();
  const fs::path object =
      cuda_parts(toolkit) / "drivers" / driver.filename().replace_extension(".so");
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
  if (const std::optional<fs::path> object = prebuilt(toolkit, sources, lab_dir)) return *object;
  supply_lab_api(sources);

  return build_course_code(toolkit, sources,
                           shared_object({"-O3", "-Xcompiler=-fvisibility=hidden"}), options);
}

}  // namespace overlab::compile
