#include "support/paths.h"

#include <cstdlib>

#include "base/layout.h"

namespace overlab::test {

fs::path source_dir() {
  const char* moved = std::getenv("OVERLAB_SOURCE");
  return moved != nullptr ? moved : OVERLAB_SOURCE_DIR;
}

fs::path program() { return layout::root() / "bin" / "overlab"; }

}  // namespace overlab::test
