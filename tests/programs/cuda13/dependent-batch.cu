// One copy of a batch reads what another writes. Before that come batches of every form.
// nvcc: -lcuda
#include <cuda.h>

#include <vector>

#include "../common.h"

struct Batch {
  std::vector<void*> targets;
  std::vector<const void*> sources;
  std::vector<size_t> sizes;

  void add(void* to, const void* from, size_t size) {
    targets.push_back(to);
    sources.push_back(from);
    sizes.push_back(size);
  }
};

cudaMemcpyAttributes in_stream_order{cudaMemcpySrcAccessOrderStream};
size_t first = 0;

void submit(Batch batch, cudaStream_t stream, cudaMemcpyAttributes how = in_stream_order) {
  cudaMemcpyBatchAsync(batch.targets.data(), batch.sources.data(), batch.sizes.data(),
                       batch.sizes.size(), &how, &first, 1, stream);
}

/// Four slices of 16 rows, whose rows are twice as far apart in the target.
cudaMemcpy3DBatchOp box(void* to, void* from) {
  cudaMemcpy3DBatchOp copy{};
  copy.src.type = copy.dst.type = cudaMemcpyOperandTypePointer;
  copy.src.op.ptr.ptr = from;
  copy.dst.op.ptr.ptr = to;
  copy.dst.op.ptr.rowLength = 2048;
  copy.extent = {1024, 16, 4};
  copy.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  return copy;
}

void flat_batches(float* host, float* device, cudaStream_t stream) {
  submit({{device}, {host}, {bytes}}, stream);

  Batch mixed;
  mixed.add(device + n, host + n, bytes);
  mixed.add(host + 2 * n, device + 2 * n, bytes / 2);
  mixed.add(device + 3 * n, host + 3 * n, 64);
  mixed.add(device + 4 * n, device + 5 * n, bytes / 4);
  submit(mixed, stream);

  Batch many;
  for (int i = 0; i < 100; ++i) many.add(device + i * 2048, host + i * 2048, 4096);
  submit(many, stream);

  CUdeviceptr targets[] = {CUdeviceptr(device), CUdeviceptr(device + n)};
  CUdeviceptr sources[] = {CUdeviceptr(host), CUdeviceptr(host + n)};
  size_t sizes[] = {bytes, bytes / 2};
  CUmemcpyAttributes how{CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  cuMemcpyBatchAsync(targets, sources, sizes, 2, &how, &first, 1, stream);
}

void box_batches(float* host, float* device, cudaStream_t stream) {
  cudaMemcpy3DBatchOp boxes[] = {box(device, host), box(host + 2 * n, device + 2 * n)};
  cudaMemcpy3DBatchAsync(2, boxes, 0, stream);
  cuMemcpy3DBatchAsync(2, reinterpret_cast<CUDA_MEMCPY3D_BATCH_OP*>(boxes), 0, stream);
}

/// A source that the call itself reads is the host's again as soon as the call returns.
void taken_source(float* host, float* device, cudaStream_t stream) {
  submit({{device}, {host}, {4096}}, stream, {cudaMemcpySrcAccessOrderDuringApiCall});
  std::fill_n(host, 1024, 2.0f);
}

int main(int argc, char** argv) {
  const bool fixed = asked_for_fix(argc, argv);
  float *host = pinned(chunks), *device = on_device(chunks);
  cudaStream_t stream = new_stream();
  flat_batches(host, device, stream);
  box_batches(host, device, stream);
  taken_source(pinned(), device, stream);

  void* targets[] = {device, host + n};
  const void* sources[] = {host, fixed ? device + n : device};
  const size_t sizes[] = {bytes, bytes};
  cudaMemcpyBatchAsync(targets, sources, sizes, 2, in_stream_order, stream);  // expect: error race
  cudaStreamSynchronize(stream);
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
