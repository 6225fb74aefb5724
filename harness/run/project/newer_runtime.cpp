#include "run/project/newer_runtime.h"

#include <set>

#include "capture/lines/module.h"
#include "run/compile/cuda_parts.h"

namespace overlab::project {

std::string function_too_new_in(const fs::path& folder, const compile::Toolkit& toolkit) {
  std::set<std::string> newer;
  for (const fs::path& libraries : toolkit.library_dirs)
    newer.merge(lines::Module(libraries / "libcudart.so").dynamic_symbols().defined);
  for (const fs::path& ours : entries_of(compile::cuda_parts(toolkit) / "sim")) {
    for (const std::string& name : lines::Module(ours).dynamic_symbols().defined) newer.erase(name);
  }
  for (const fs::path& file : entries_of(folder)) {
    for (const std::string& name : lines::Module(file).dynamic_symbols().imported) {
      if (newer.contains(name)) return name;
    }
  }
  return "";
}

}  // namespace overlab::project
