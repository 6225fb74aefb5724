#include "run/check/steps.h"
#include "run/runner/protocol.h"

namespace overlab::check {

SourceLines::SourceLines(const fs::path& object, const compile::Sources& sources)
    : object_(object),
      resolver_({.only_module = object, .shown_name = [&sources](const fs::path& compiled) {
                   const compile::SourceFile* file = sources.find(compiled.string());
                   return file == nullptr ? std::string() : file->shown;
                 }}) {}

Site SourceLines::resolve(Site site) {
  // The runner loaded a copy from memory, since it may not see the cache.
  std::erase_if(site.frames, [](const Frame& frame) {
    return frame.line <= 0 && frame.module != runner::solution_path &&
           !frame.module.starts_with("/memfd:solution");
  });
  for (Frame& frame : site.frames) frame.module = object_;
  site = resolver_.resolve(site);
  std::erase_if(site.frames, [](const Frame& frame) { return frame.line <= 0; });
  for (Frame& frame : site.frames) frame.module.clear();  // a kept trace names no cache
  return site;
}

}  // namespace overlab::check
