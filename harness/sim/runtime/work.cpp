#include "sim/runtime/work.h"

#include <cstring>

#include "capture/record/work.h"
#include "sim/runtime/memory_map.h"

namespace overlab::sim {

void Copy::run() const {
  for (std::size_t slice = 0; slice < slices; ++slice) {
    for (std::size_t row = 0; row < rows; ++row) {
      std::memmove(to + slice * to_slice_pitch + row * to_pitch,
                   from + slice * from_slice_pitch + row * from_pitch, width);
    }
  }
}

void Copy::stage() {
  if (staged) return;
  staged.reset(new std::byte[width * rows * slices]);
  Copy reading = *this;
  from = reading.to = staged.get();
  from_pitch = reading.to_pitch = width;
  from_slice_pitch = reading.to_slice_pitch = width * rows;
  reading.run();
}

void Fill::run() const {
  for (std::size_t row = 0; row < given.height * slices; ++row) {
    std::byte* const start =
        to + row / given.height * slice_pitch + row % given.height * given.pitch;
    if (given.elementSize == 1) {
      std::memset(start, static_cast<int>(given.value), given.width);
      continue;
    }
    for (std::size_t i = 0; i < given.width; ++i) {
      std::memcpy(start + i * given.elementSize, &given.value, given.elementSize);
    }
  }
}

Arguments::Arguments(Values values) : values_(std::move(values)) {
  for (auto& value : values_) pointers_.push_back(value.data());
}

void Launch::run() const {
  if (!kernel->body) return;
  // Every word that points to device memory, a struct's members included, is made to point to where
  // the bytes really are.
  Arguments::Values values = arguments;
  for (auto& value : values) {
    for (std::uint64_t& word : value) word = record::address_of(memory->bytes_at(word));
  }
  kernel->body(Arguments(std::move(values)).pointers(), grid, block);
}

void HostFunction::run(cudaError_t status) const {
  const CpuScope scope(owner);
  if (callback != nullptr) {
    callback(stream, status, data);
  } else if (status == cudaSuccess) {
    function(data);
  }
}

const void* HostFunction::identity() const {
  return callback != nullptr ? reinterpret_cast<const void*>(callback)
                             : reinterpret_cast<const void*>(function);
}

}  // namespace overlab::sim
