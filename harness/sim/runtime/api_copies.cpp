#include "sim/runtime/make_work.h"
#include "sim/runtime/request.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

/// How a copy is queued: a blocking one goes on the null stream.
struct Via {
  cudaStream_t stream = nullptr;
  CallKind kind = CallKind::submit;
};
constexpr Via blocking{.kind = CallKind::blocking_copy};

void copy(Request& request, Via via, Place to, Place from, std::size_t size, cudaMemcpyKind kind) {
  request.submit(via.stream, make_copy(request.runtime.memory, to, from, size, 1, kind), via.kind);
}

void copy_rows(Request& request, Via via, Place to, Place from, std::size_t width, std::size_t rows,
               cudaMemcpyKind kind) {
  request.submit(via.stream, make_copy(request.runtime.memory, to, from, width, rows, kind),
                 via.kind);
}

void copy_to_symbol(Request& request, Via via, const void* symbol, const void* from,
                    std::size_t size, std::size_t offset, cudaMemcpyKind kind) {
  request.submit(via.stream, make_copy_to_symbol(request.runtime, symbol, from, size, offset, kind),
                 via.kind);
}

void copy_from_symbol(Request& request, Via via, void* to, const void* symbol, std::size_t size,
                      std::size_t offset, cudaMemcpyKind kind) {
  request.submit(via.stream, make_copy_from_symbol(request.runtime, to, symbol, size, offset, kind),
                 via.kind);
}

void copy_between(Request& request, Via via, void* to, int to_device, const void* from,
                  int from_device, std::size_t size) {
  if (size == 0) return;
  request.runtime.captures.check_uncapturable(request.runtime.stream(via.stream));
  request.runtime.require_device(to_device);
  request.runtime.require_device(from_device);
  auto work = make_copy(request.runtime.memory, {to}, {from}, size, 1, cudaMemcpyDeviceToDevice);
  if (work) {
    work->operation.source_device = static_cast<Id>(from_device);
    work->operation.target_device = static_cast<Id>(to_device);
  }
  request.submit(via.stream, std::move(work), via.kind);
}

void fill(Request& request, cudaStream_t stream, void* to, std::size_t pitch, int value,
          std::size_t width, std::size_t rows) {
  const cudaMemsetParams what{to, pitch, static_cast<unsigned char>(value), 1, width, rows};
  request.submit(stream, make_fill(request.runtime.memory, what));
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return serve(__func__, cudaMemcpy_v3020_params{to, from, size, kind},
               [&](Request& request) { copy(request, blocking, {to}, {from}, size, kind); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return serve(__func__, cudaMemcpyAsync_v3020_params{to, from, size, kind, stream},
               [&](Request& request) { copy(request, {stream}, {to}, {from}, size, kind); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t rows, cudaMemcpyKind kind) {
  const cudaMemcpy2D_v3020_params params{to, to_pitch, from, from_pitch, width, rows, kind};
  return serve(__func__, params, [&](Request& request) {
    copy_rows(request, blocking, {to, to_pitch}, {from, from_pitch}, width, rows, kind);
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t rows, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaMemcpy2DAsync_v3020_params params{to,    to_pitch, from, from_pitch,
                                              width, rows,     kind, stream};
  return serve(__func__, params, [&](Request& request) {
    copy_rows(request, {stream}, {to, to_pitch}, {from, from_pitch}, width, rows, kind);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* what) {
  return serve(__func__, cudaMemcpy3D_v3020_params{what}, [&](Request& request) {
    request.submit(nullptr, make_copy(request.runtime, what), CallKind::blocking_copy);
  });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* what, cudaStream_t stream) {
  return serve(__func__, cudaMemcpy3DAsync_v3020_params{what, stream},
               [&](Request& request) { request.submit(stream, make_copy(request.runtime, what)); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  const cudaMemcpyToSymbol_v3020_params params{symbol, from, size, offset, kind};
  return serve(__func__, params, [&](Request& request) {
    copy_to_symbol(request, blocking, symbol, from, size, offset, kind);
  });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaMemcpyToSymbolAsync_v3020_params params{symbol, from, size, offset, kind, stream};
  return serve(__func__, params, [&](Request& request) {
    copy_to_symbol(request, {stream}, symbol, from, size, offset, kind);
  });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  const cudaMemcpyFromSymbol_v3020_params params{to, symbol, size, offset, kind};
  return serve(__func__, params, [&](Request& request) {
    copy_from_symbol(request, blocking, to, symbol, size, offset, kind);
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaMemcpyFromSymbolAsync_v3020_params params{to, symbol, size, offset, kind, stream};
  return serve(__func__, params, [&](Request& request) {
    copy_from_symbol(request, {stream}, to, symbol, size, offset, kind);
  });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t size) {
  const cudaMemcpyPeer_v4000_params params{to, to_device, from, from_device, size};
  return serve(__func__, params, [&](Request& request) {
    copy_between(request, blocking, to, to_device, from, from_device, size);
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t size, cudaStream_t stream) {
  const cudaMemcpyPeerAsync_v4000_params params{to, to_device, from, from_device, size, stream};
  return serve(__func__, params, [&](Request& request) {
    copy_between(request, {stream}, to, to_device, from, from_device, size);
  });
}

cudaError_t cudaMemset(void* to, int value, size_t size) {
  return serve(__func__, cudaMemset_v3020_params{to, value, size},
               [&](Request& request) { fill(request, nullptr, to, 0, value, size, 1); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return serve(__func__, cudaMemsetAsync_v3020_params{to, value, size, stream},
               [&](Request& request) { fill(request, stream, to, 0, value, size, 1); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t rows) {
  return serve(__func__, cudaMemset2D_v3020_params{to, pitch, value, width, rows},
               [&](Request& request) { fill(request, nullptr, to, pitch, value, width, rows); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t rows,
                              cudaStream_t stream) {
  return serve(__func__, cudaMemset2DAsync_v3020_params{to, pitch, value, width, rows, stream},
               [&](Request& request) { fill(request, stream, to, pitch, value, width, rows); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr box, int value, cudaExtent extent) {
  return serve(__func__, cudaMemset3D_v3020_params{box, value, extent}, [&](Request& request) {
    request.submit(nullptr, make_fill(request.runtime.memory, box, value, extent));
  });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr box, int value, cudaExtent extent,
                              cudaStream_t stream) {
  const cudaMemset3DAsync_v3020_params params{box, value, extent, stream};
  return serve(__func__, params, [&](Request& request) {
    request.submit(stream, make_fill(request.runtime.memory, box, value, extent));
  });
}
