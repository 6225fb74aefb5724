#include "sim/replay/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "sim/replay/script.h"

namespace overlab::sim {
namespace {

/// It is never unmapped, since the process does one replay.
ptx::Allocation map_region(ByteRange range) {
  const std::uint64_t lead = range.begin % 4096;  // keeps the alignment
  const std::uint64_t size = lead + range.size();
  void* const mapped =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw MachineError("there is not enough memory");
  ::madvise(mapped, size, MADV_HUGEPAGE);
  std::memset(mapped, poison_byte, size);
  return {range.begin, range.size(), static_cast<std::byte*>(mapped) + lead};
}

}  // namespace

ReplayMemory::ReplayMemory(std::vector<ByteRange> ranges) {
  std::erase_if(ranges, [](ByteRange range) { return range.begin >= range.end; });
  std::ranges::sort(ranges, {}, &ByteRange::begin);
  for (auto next = ranges.begin(); next != ranges.end();) {
    ByteRange joined = *next;
    for (++next; next != ranges.end() && next->begin <= joined.end; ++next) {
      joined.end = std::max(joined.end, next->end);
    }
    regions_.add(map_region(joined));
  }
}

std::byte* ReplayMemory::bytes_at(std::uint64_t address) const {
  const ptx::Allocation* const region = regions_.find(address);
  if (region == nullptr) throw MachineError("a step names no memory");
  return region->bytes + (address - region->address);
}

}  // namespace overlab::sim
