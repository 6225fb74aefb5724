#include "sim/runtime/arena.h"

#include <sys/mman.h>

#include <bit>

#include "base/error.h"

namespace overlab::sim {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
/// As cudaMalloc aligns.
constexpr std::size_t alignment = 512;

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

/// Eight classes to each doubling, so that requests of about one size share blocks.
std::size_t size_class(std::size_t size) {
  if (size > huge_page / 2) return round_up(size, huge_page);
  return round_up(size, std::max(alignment, std::bit_floor(size) / 8));
}

bool protect(std::uint64_t address, std::size_t size, int protection) {
  return mprotect(reinterpret_cast<void*>(address), size, protection) == 0;
}

}  // namespace

Reservation::Reservation()
    : mapping_(mmap(nullptr, size + huge_page, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
      base_(round_up(reinterpret_cast<std::uintptr_t>(mapping_), huge_page)) {
  if (mapping_ == MAP_FAILED) {
    throw MachineError("the simulator cannot reserve addresses for its memory; lift `ulimit -v`");
  }
  madvise(mapping_, size + huge_page, MADV_HUGEPAGE);
}

Reservation::~Reservation() { munmap(mapping_, size + huge_page); }

std::uint64_t Arena::allocate(std::size_t size) {
  size = size_class(size);
  if (std::vector<std::uint64_t>& blocks = freed_[size]; !blocks.empty()) {
    const std::uint64_t address = blocks.back();
    if (size >= huge_page && !protect(address, size, PROT_READ | PROT_WRITE)) return 0;
    blocks.pop_back();
    return address;
  }
  const std::uint64_t address = round_up(next_ + 1, size >= huge_page ? huge_page : alignment);
  const std::uint64_t end = round_up(address + size, huge_page);
  if (!range_.holds(end)) return 0;
  if (end > open_until_) {
    if (!protect(open_until_, end - open_until_, PROT_READ | PROT_WRITE)) return 0;
    open_until_ = end;
  }
  next_ = address + size;
  return address;
}

void Arena::release(std::uint64_t address, std::size_t size, bool seal) {
  size = size_class(size);
  if (seal && size >= huge_page) protect(address, size, PROT_NONE);
  freed_[size].push_back(address);
}

}  // namespace overlab::sim
