#include "capture/record/memory_map.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "capture/record/request.h"

namespace overlab::record {
namespace {

using Place = Side::Place;

// A call with wild arguments must still give a valid trace, whether or not CUDA refuses it.
constexpr std::uint64_t address_space = std::uint64_t{1} << 52;
constexpr std::uint64_t largest_run = std::uint64_t{1} << 48;

void bound(Access& access) {
  access.address = bounded_address(access.address);
  access.size = std::min(access.size, largest_run);
  access.rows = std::max(access.rows, 1U);
  access.pitch = std::min(access.pitch, largest_run / access.rows);
}

std::uint64_t amount_of(const Request& request) {
  return std::min(request.size * request.rows * request.slices, largest_run);
}

}  // namespace

std::uint64_t bounded_address(std::uint64_t address) {
  return std::min(address, address_space - 1);
}

bool is_mapped(const Access& access) {
  const std::uint64_t page = access.address / getpagesize() * getpagesize();
  return access.size < address_space &&
         msync(reinterpret_cast<void*>(page), access.end() - page, MS_ASYNC) == 0;
}

// glibc puts two words in front of such a block: a zero, and the mapping's size with a flag.
[[gnu::no_sanitize_address]] bool is_mapped_by_malloc(const Allocation& allocation) {
  constexpr std::uint64_t header_size = 16;
  constexpr std::uint64_t mapped_flag = 2;
  if (allocation.address % getpagesize() != header_size ||
      !is_mapped({.address = allocation.address, .size = 1})) {
    return false;
  }
  const auto* const header = reinterpret_cast<const std::uint64_t*>(allocation.address) - 2;
  return header[0] == 0 && header[1] % getpagesize() == mapped_flag &&
         header[1] >= header_size + allocation.size;
}

bool is_static(const Allocation& allocation) {
  Dl_info module{};
  return dladdr(reinterpret_cast<void*>(allocation.address), &module) != 0;
}

void MemoryMap::add(const Allocation& allocation, bool variable) {
  if (allocation.size == 0) return;
  entries_.add({allocation, ++serial_, variable});
  if (allocation.memory == Memory::managed || allocation.mapped) shared_.insert(allocation.address);
}

void MemoryMap::remove(const Entry& entry) {
  const Entry* found = find(entry.address);
  if (found == nullptr || found->serial != entry.serial) return;
  shared_.erase(entry.address);
  entries_.remove(entry.address);
}

void MemoryMap::reset_device(Id device) {
  entries_.remove_if([&](const Entry& entry) { return entry.device == device; });
}

void MemoryMap::add_symbol(const void* symbol, std::uint64_t address, std::uint64_t size,
                           Id device) {
  symbols_[address_of(symbol)] = address;
  if (find(address) != nullptr) return;
  add({address, std::max<std::uint64_t>(size, 1), Memory::device, device}, true);
}

std::vector<Allocation> MemoryMap::all() const {
  std::vector<Allocation> allocations;
  for (const auto& [address, entry] : entries_) {
    if (!entry.variable) allocations.push_back(entry);
  }
  return allocations;
}

Access MemoryMap::access(const Side& side, const Request& request, AccessKind kind) const {
  // An array has no addresses.
  if (side.place == Place::array) return {.memory = Memory::device, .kind = kind};

  Access access{.address = side.address, .size = request.size, .kind = kind};
  if (side.place == Place::symbol && symbols_.contains(side.address)) {
    access.address = symbols_.at(side.address);
  }
  access.address += side.offset;

  // An Access cannot hold slices with gaps between them. Naming only the first invents no race.
  const bool slices_touch = side.slice_rows == 0 || side.slice_rows == request.rows;
  const std::uint64_t rows = request.rows * (slices_touch ? request.slices : 1);
  if (rows > 1 && side.pitch > request.size) {
    access.rows = static_cast<std::uint32_t>(rows);
    access.pitch = side.pitch;
  } else {
    access.size *= rows;
  }
  bound(access);

  const bool said_device = side.place == Place::device || side.place == Place::symbol;
  const Entry* entry = find(access.address);
  access.memory = entry ? entry->memory : said_device ? Memory::device : Memory::pageable;
  return access;
}

Id MemoryMap::device_of(const Side& side) const {
  if (side.device != none) return side.device;
  const Entry* entry = find(side.address);
  return entry != nullptr ? entry->device : none;
}

Operation MemoryMap::copy(const Request& request) const {
  Operation operation =
      copy_between({access(request.source, request, AccessKind::read), request.source.place},
                   {access(request.target, request, AccessKind::write), request.target.place},
                   amount_of(request));
  operation.source_order = request.source_order;
  if (request.name.find("Peer") != std::string_view::npos) {
    operation.source_device = device_of(request.source);
    operation.target_device = device_of(request.target);
  }
  return operation;
}

Operation MemoryMap::fill(const Request& request) const {
  Side side = request.target;
  side.place = Place::device;
  const Access target = access(side, request, AccessKind::write);
  return {.kind = OperationKind::memset,
          .host_memory = target.memory,
          .amount = amount_of(request),
          .accesses = {target}};
}

void MemoryMap::locate(std::vector<Access>& accesses) const {
  std::erase_if(accesses, [](const Access& one) { return one.size == 0 || one.rows == 0; });
  for (Access& one : accesses) {
    bound(one);
    const Entry* entry = find(one.address);
    if (entry != nullptr) one.memory = entry->memory;
    if (one.memory == Memory::unknown) one.memory = Memory::pageable;
  }
}

bool MemoryMap::faults(const Operation& operation) const {
  if (operation.kind != OperationKind::kernel || !operation.is_declared()) return false;
  return std::any_of(operation.accesses.begin(), operation.accesses.end(), [&](const Access& one) {
    const Entry* entry = entries_.find(one.extent());
    if (entry == nullptr) return true;
    return entry->memory == Memory::device && !entry->variable &&
           entry->device != operation.device && !peers_.contains({operation.device, entry->device});
  });
}

}  // namespace overlab::record
