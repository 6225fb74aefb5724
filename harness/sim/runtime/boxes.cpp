// Copies and memsets in three dimensions, and copies of arrays.
#include <algorithm>
#include <limits>

#include "sim/runtime/make_work.h"

namespace overlab::sim {
namespace {

/// Where one side of the work begins, and how far apart its slices are.
struct Box {
  Place place;
  std::size_t slice_pitch = 0;
};

/// The extent's width is in bytes. A pitch or a height of 0 sets no bound.
Box in_memory(const cudaPitchedPtr& box, const cudaPos& at, const cudaExtent& extent) {
  require(box.ptr != nullptr);
  require(at.x == 0 || box.pitch == 0 || at.x + extent.width <= box.pitch);
  require(box.ysize == 0 || at.y + extent.height <= box.ysize);
  const std::size_t offset = (at.z * box.ysize + at.y) * box.pitch + at.x;
  const std::size_t rows = box.ysize != 0 ? box.ysize : extent.height;
  return {{static_cast<const char*>(box.ptr) + offset, box.pitch},
          rows * std::max(box.pitch, extent.width)};
}

/// Here `at` counts elements.
Box in_array(const Array& array, cudaPos at, const cudaExtent& extent) {
  at.x *= array.element_bytes;
  require(at.x + extent.width <= array.row_bytes() && at.z + extent.depth <= array.slices());
  return in_memory(array.box(), at, extent);
}

/// Makes an access to the first slice one to all of them. Where they have gaps between them an
/// Access cannot say so, and it stays that of the first, which invents no race.
void deepen(const MemoryMap& memory, Access& access, std::size_t slices, std::size_t slice_pitch) {
  require(slices <= std::numeric_limits<std::uint32_t>::max() / access.rows);
  const Access whole{.address = access.address,
                     .size = access.extent().size(),
                     .pitch = slice_pitch,
                     .rows = static_cast<std::uint32_t>(slices)};
  require(access.memory == Memory::pageable || memory.find(whole.extent()) != nullptr);
  if (access.rows == 1) access.pitch = slice_pitch;
  if (access.rows * access.pitch == slice_pitch) access.rows *= whole.rows;
}

}  // namespace

std::shared_ptr<Work> make_copy(Runtime& runtime, const cudaMemcpy3DParms* given) {
  require(given != nullptr);
  const auto array_of = [&](cudaArray_t handle, const cudaPitchedPtr& other) -> const Array* {
    require(handle == nullptr || other.ptr == nullptr);
    return handle == nullptr ? nullptr : &runtime.arrays.at(handle);
  };
  const Array* const source = array_of(given->srcArray, given->srcPtr);
  const Array* const target = array_of(given->dstArray, given->dstPtr);
  require(!source || !target || source->element_bytes == target->element_bytes);
  cudaExtent extent = given->extent;
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return nullptr;
  if (const Array* array = source ? source : target) extent.width *= array->element_bytes;

  const Box from = source ? in_array(*source, given->srcPos, extent)
                          : in_memory(given->srcPtr, given->srcPos, extent);
  const Box to = target ? in_array(*target, given->dstPos, extent)
                        : in_memory(given->dstPtr, given->dstPos, extent);
  auto work =
      make_copy(runtime.memory, to.place, from.place, extent.width, extent.height, given->kind);
  auto& copy = std::get<Copy>(work->effect);
  copy.given = *given;
  copy.has_array = source != nullptr || target != nullptr;
  if (extent.depth == 1) return work;

  copy.slices = extent.depth;
  copy.from_slice_pitch = from.slice_pitch;
  copy.to_slice_pitch = to.slice_pitch;
  deepen(runtime.memory, work->operation.accesses[0], extent.depth, from.slice_pitch);
  deepen(runtime.memory, work->operation.accesses[1], extent.depth, to.slice_pitch);
  work->operation.amount *= extent.depth;
  return work;
}

std::shared_ptr<Work> make_fill(const MemoryMap& memory, const cudaPitchedPtr& box, int value,
                                const cudaExtent& extent) {
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return nullptr;
  const Box to = in_memory(box, {}, extent);
  auto work = make_fill(memory, {box.ptr, box.pitch, static_cast<unsigned char>(value), 1,
                                 extent.width, extent.height});
  auto& fill = std::get<Fill>(work->effect);
  fill.slices = extent.depth;
  fill.slice_pitch = to.slice_pitch;
  deepen(memory, work->operation.accesses[0], extent.depth, to.slice_pitch);
  work->operation.amount *= extent.depth;
  return work;
}

}  // namespace overlab::sim
