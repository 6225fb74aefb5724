#include "run/compile/cache.h"

#include "base/error.h"
#include "base/text.h"
#include "run/compile/diagnosis.h"

namespace overlab::compile {

fs::path cache_entry(const Toolkit& toolkit, const Options& options, Digest key,
                     const Words& words) {
  add_compiler(key, toolkit, options);
  key.add(join(words, " "));
  const char* extension = words.front() == "-c" ? ".o" : ".so";
  return fs::absolute(options.cache) / "objects" / (key.str() + extension);
}

bool is_cached(const fs::path& entry) {
  std::error_code missing;
  return fs::file_size(entry, missing) > 0 && !missing;
}

void store(const Stage& stage, const fs::path& entry) {
  fs::create_directories(entry.parent_path());
  fs::rename(stage.dir() / product_name, entry);
}

fs::path build_course_code(const Toolkit& toolkit, const Sources& sources, const Words& words,
                           Options options) {
  options.isolation.reset();
  Digest key;
  key.add(sources.digest()).add(std::to_string(options.architecture));
  const fs::path entry = cache_entry(toolkit, options, key, words);
  if (is_cached(entry)) return entry;

  const Stage stage(toolkit, sources, options);
  const sandbox::Outcome outcome = stage.nvcc(words);
  if (!outcome.succeeded()) {
    const Failure failure = failure_of(outcome, toolkit, sources, options);
    if (failure.kind == Failure::Kind::machine)
      throw MachineError(failure.message + "\n" + failure.detail);
    throw InputError("the course's {} does not compile:\n{}", sources.main().shown, failure.detail);
  }
  store(stage, entry);
  return entry;
}

}  // namespace overlab::compile
