#include "sim/work.h"

#include <cstring>

namespace overlab::sim {

void Copy::run() const {
  for (std::size_t row = 0; row < rows; ++row) {
    std::memmove(to + row * to_pitch, from + row * from_pitch, width);
  }
}

void Copy::stage() {
  staged.reset(new std::byte[width * rows]);
  Copy{staged.get(), from, width, rows, width, from_pitch}.run();
  from = staged.get();
  from_pitch = width;
}

void Fill::run() const {
  for (std::size_t row = 0; row < rows; ++row) {
    std::byte* const start = to + row * pitch;
    if (element_size == 1) {
      std::memset(start, static_cast<int>(value), width);
      continue;
    }
    for (std::size_t i = 0; i < width; ++i) {
      std::memcpy(start + i * element_size, &value, element_size);
    }
  }
}

void Launch::run() const {
  if (!kernel->body) return;
  // A graph runs the same launch many times, and a body may change its parameters.
  auto values = arguments;
  std::vector<void*> pointers;
  pointers.reserve(values.size());
  for (auto& value : values) pointers.push_back(value.data());
  kernel->body(pointers.data(), grid, block);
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
