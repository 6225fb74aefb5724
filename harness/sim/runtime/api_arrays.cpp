// CUDA arrays, and the copies that only they have.
#include <utility>

#include "sim/runtime/make_work.h"
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

std::size_t overlab::sim::element_bytes_of(const cudaChannelFormatDesc& format) {
  if (format.f > cudaChannelFormatKindNone)
    throw Unsupported{"a packed or compressed texture format"};
  const int bits = format.x;
  const int channels = 1 + (format.y != 0 ? 1 : 0) + (format.z != 0 ? 2 : 0);
  const int narrowest = format.f == cudaChannelFormatKindFloat ? 16 : 8;
  require(format.f != cudaChannelFormatKindNone &&
              (bits == narrowest || bits == 16 || bits == 32) &&
              format.y == (channels > 1 ? bits : 0) && format.z == (channels > 2 ? bits : 0) &&
              format.w == format.z,
          cudaErrorInvalidChannelDescriptor);
  return static_cast<std::size_t>(bits / 8) * channels;
}

namespace {

bool fits_an_array(const cudaExtent& extent, bool layered) {
  const auto [width, height, depth] = extent;
  if (width == 0 || width > limits::texture_2d[0] || height > limits::texture_2d[1]) return false;
  if (layered) return 0 < depth && depth <= limits::texture_layers;
  return depth == 0 || (height > 0 && std::max({width, height, depth}) <= limits::texture_3d);
}

void allocate_array(Request& request, cudaArray_t* handle, const cudaChannelFormatDesc* format,
                    cudaExtent extent, unsigned flags) {
  constexpr unsigned known = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayTextureGather;
  if ((flags & ~known) != 0) throw Unsupported{"a cubemap, or a sparse array"};
  out(handle) = nullptr;
  Array array{0, out(format), element_bytes_of(*format), extent, flags, request.thread.device};
  require(fits_an_array(extent, (flags & cudaArrayLayered) != 0));
  request.runtime.captures.check_unsafe_call();
  Block block{.size = array.bytes(), .device = array.device};
  array.address = block.address = request.runtime.memory.reserve(block);
  request.runtime.memory.add(block);
  *handle = request.runtime.arrays.add(array);
  request.perform({.kind = CallKind::allocate, .address = block.address, .size = block.size});
}

/// A copy between an array and other memory. It begins `x` bytes into the array's row `y`.
struct ArrayCopy {
  enum class Way : std::uint8_t { into_array, out_of_array };

  Way way;
  cudaArray_const_t array;
  std::size_t x;
  std::size_t y;
  Place other;
  std::size_t width;
  /// Without, `width` bytes are copied, and go on from one of the array's rows to the next.
  std::optional<std::size_t> rows;
  cudaMemcpyKind kind;
};

constexpr auto into_array = ArrayCopy::Way::into_array;
constexpr auto out_of_array = ArrayCopy::Way::out_of_array;

/// With no stream it blocks.
void submit_copy(Request& request, const ArrayCopy& copy, std::optional<cudaStream_t> stream = {}) {
  const Array& array = request.runtime.arrays.at(const_cast<cudaArray_t>(copy.array));
  require(copy.x < array.row_bytes() && copy.y < array.rows());
  require(!copy.rows || copy.width <= array.row_bytes() - copy.x);
  Place to{reinterpret_cast<void*>(array.address + copy.y * array.row_bytes() + copy.x),
           copy.rows ? array.row_bytes() : 0};
  Place from = copy.other;
  if (copy.way == out_of_array) std::swap(to, from);
  auto work =
      make_copy(request.runtime.memory, to, from, copy.width, copy.rows.value_or(1), copy.kind);
  if (work) std::get<Copy>(work->effect).has_array = true;
  request.submit(stream.value_or(nullptr), std::move(work),
                 stream ? CallKind::submit : CallKind::blocking_copy);
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* handle, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  const cudaMallocArray_v3020_params params{handle, format, width, height, flags};
  return serve(__func__, params, [&](Request& request) {
    allocate_array(request, handle, format, {width, height, 0}, flags);
  });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* handle, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  const cudaMalloc3DArray_v3020_params params{handle, format, extent, flags};
  return serve(__func__, params,
               [&](Request& request) { allocate_array(request, handle, format, extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t handle) {
  return serve(__func__, cudaFreeArray_v3020_params{handle}, [&](Request& request) {
    if (handle == nullptr) return;
    Runtime& runtime = request.runtime;
    runtime.captures.check_unsafe_call();
    const Block block = runtime.memory.allocated_at(runtime.arrays.at(handle).address);
    runtime.arrays.remove(handle);
    runtime.memory.remove(block.address);
    request.perform({.kind = CallKind::release,
                     .device = static_cast<Id>(block.device),
                     .address = block.address,
                     .size = block.size});
    runtime.memory.unreserve(block, runtime.executor.idle());
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t handle) {
  return serve(__func__, [&](Request& request) {
    const Array& array = request.runtime.arrays.at(handle);
    if (format != nullptr) *format = array.format;
    if (extent != nullptr) *extent = array.extent;
    if (flags != nullptr) *flags = array.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t handle) {
  return serve(__func__, [&](Request& request) {
    out(format) = request.runtime.arrays.at(const_cast<cudaArray_t>(handle)).format;
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t size,
                              cudaMemcpyKind kind) {
  const cudaMemcpyToArray_v3020_params params{to, x, y, from, size, kind};
  return serve(__func__, params, [&](Request& request) {
    submit_copy(request, {into_array, to, x, y, {from}, size, {}, kind});
  });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaMemcpyToArrayAsync_v3020_params params{to, x, y, from, size, kind, stream};
  return serve(__func__, params, [&](Request& request) {
    submit_copy(request, {into_array, to, x, y, {from}, size, {}, kind}, stream);
  });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
  const cudaMemcpyFromArray_v3020_params params{to, from, x, y, size, kind};
  return serve(__func__, params, [&](Request& request) {
    submit_copy(request, {out_of_array, from, x, y, {to}, size, {}, kind});
  });
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaMemcpyFromArrayAsync_v3020_params params{to, from, x, y, size, kind, stream};
  return serve(__func__, params, [&](Request& request) {
    submit_copy(request, {out_of_array, from, x, y, {to}, size, {}, kind}, stream);
  });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t rows, cudaMemcpyKind kind) {
  const cudaMemcpy2DToArray_v3020_params params{to, x, y, from, pitch, width, rows, kind};
  return serve(__func__, params, [&](Request& request) {
    submit_copy(request, {into_array, to, x, y, {from, pitch}, width, rows, kind});
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t rows, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  const cudaMemcpy2DToArrayAsync_v3020_params params{to,    x,    y,    from,  pitch,
                                                     width, rows, kind, stream};
  return serve(__func__, params, [&](Request& request) {
    submit_copy(request, {into_array, to, x, y, {from, pitch}, width, rows, kind}, stream);
  });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t rows, cudaMemcpyKind kind) {
  const cudaMemcpy2DFromArray_v3020_params params{to, pitch, from, x, y, width, rows, kind};
  return serve(__func__, params, [&](Request& request) {
    submit_copy(request, {out_of_array, from, x, y, {to, pitch}, width, rows, kind});
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t rows, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  const cudaMemcpy2DFromArrayAsync_v3020_params params{to,    pitch, from, x,     y,
                                                       width, rows,  kind, stream};
  return serve(__func__, params, [&](Request& request) {
    submit_copy(request, {out_of_array, from, x, y, {to, pitch}, width, rows, kind}, stream);
  });
}
