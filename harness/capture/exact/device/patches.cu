// What the Sanitizer API calls from inside the program's kernels, before each access to global
// memory. `state` is as Tags::offset says, or null for a launch that is not measured.
#include <sanitizer_patching.h>

#include "capture/exact/device/entries.cuh"

using namespace overlab::exact;

namespace {

constexpr unsigned most_probes = 256;
constexpr unsigned bulk_block = 16;

__device__ __forceinline__ Table& table_of(void* state) {
  return *reinterpret_cast<Table*>(reinterpret_cast<Word>(state) / table_alignment *
                                   table_alignment);
}

__device__ __forceinline__ Tag tag_of(void* state) {
  Word grid = 0;
  asm("mov.u64 %0, %%gridid;" : "=l"(grid));
  return Tags::at(reinterpret_cast<Word>(state) % table_alignment).of_grid(grid);
}

/// Finds or claims the key's entry. An entry that is freed meanwhile can give one key two, which
/// does no harm: the host joins them.
__device__ __forceinline__ volatile Word* find_bitmap(Table& table, Key key) {
  const Word hash = key.address() / page_size * 0x9e3779b97f4a7c15 +
                    key.bits % (4 * tag_count) * 0xc2b2ae3d27d4eb4f;
  unsigned entry = __umulhi(hash >> 32, table.entries);
  volatile bool& overflowed = table.launches[key.tag()].overflowed;
  for (unsigned probe = 0; probe < most_probes; ++probe) {
    Word found = keys_of(table)[entry];
    if (found == 0) found = atomicCAS(const_cast<Word*>(keys_of(table) + entry), 0, key.bits);
    if (found == 0 || found == key.bits) return bitmap_of(table, entry);
    if (overflowed) return nullptr;
    if (++entry == table.entries) entry = 0;
  }
  overflowed = true;
  return nullptr;
}

__device__ __forceinline__ SanitizerPatchResult mark(void* state, Word address, unsigned size,
                                                     Touch touch) {
  if (state == nullptr) return SANITIZER_PATCH_SUCCESS;
  Table& table = table_of(state);
  const Tag tag = tag_of(state);
  while (size > 0) {
    volatile Word* bitmap = find_bitmap(table, Key::of(address, tag, touch));
    if (bitmap == nullptr) break;
    const unsigned first = address % 64;
    const unsigned count = min(size, 64 - first);
    const Word bits = ~Word{0} >> (64 - count) << first;
    volatile Word* word = bitmap + address % page_size / 64;
    if ((*word & bits) != bits) atomicOr(const_cast<Word*>(word), bits);
    address += count;
    size -= count;
  }
  return SANITIZER_PATCH_SUCCESS;
}

}  // namespace

#define PATCH extern "C" __device__ __noinline__ SanitizerPatchResult

PATCH overlab_block_enter(void* state, uint64_t /*pc*/) {
  const bool is_first = (blockIdx.x | blockIdx.y | blockIdx.z) == 0;
  if (state != nullptr && is_first) table_of(state).launches[tag_of(state)].began = true;
  return SANITIZER_PATCH_SUCCESS;
}

PATCH overlab_access(void* state, uint64_t /*pc*/, void* pointer, uint32_t size, uint32_t flags) {
  constexpr uint32_t prefetch = 0x8;  // which older headers do not name
  const bool reads = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  if ((flags & prefetch) != 0 || (!reads && !writes)) return SANITIZER_PATCH_SUCCESS;
  const Touch touch = !writes ? Touch::read : reads ? Touch::atomic : Touch::write;
  return mark(state, reinterpret_cast<Word>(pointer), size, touch);
}

PATCH overlab_async_copy(void* state, uint64_t /*pc*/, void* source, uint32_t /*shared*/,
                         uint32_t size) {
  return mark(state, reinterpret_cast<Word>(source), source != nullptr ? size : 0, Touch::read);
}

PATCH overlab_bulk_load(void* state, uint64_t /*pc*/, uint64_t source, uint32_t /*shared*/,
                        uint32_t /*barrier*/, uint32_t blocks_and_mask) {
  return mark(state, source, (blocks_and_mask & 0xffff) * bulk_block, Touch::read);
}

PATCH overlab_bulk_store(void* state, uint64_t /*pc*/, uint64_t target, uint32_t /*shared*/,
                         uint32_t blocks) {
  return mark(state, target, blocks * bulk_block, Touch::write);
}

PATCH overlab_bulk_reduce(void* state, uint64_t /*pc*/, uint64_t target, uint32_t /*shared*/,
                          uint32_t blocks) {
  return mark(state, target, blocks * bulk_block, Touch::atomic);
}
