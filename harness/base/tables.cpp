#include "base/tables.h"

#include <sys/mman.h>

#include <memory>

namespace overlab {

void prefer_huge_pages(void* start, std::size_t size) {
  constexpr std::size_t huge_page = 2 << 20;
  if (std::align(huge_page, huge_page, start, size) == nullptr) return;
  ::madvise(start, size / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace overlab
