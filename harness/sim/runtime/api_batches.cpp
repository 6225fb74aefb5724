// Batches of copies, which CUDA 12.8 added.
#include <algorithm>

#include "sim/runtime/make_work.h"
#include "sim/runtime/request.h"

#if CUDART_VERSION >= 12080

using namespace overlab;
using namespace overlab::sim;

namespace {

/// The arguments with which both forms of the call begin.
struct Batch {
  void* const* targets;
  const void* const* sources;
  const std::size_t* sizes;
  std::size_t count;
  const cudaMemcpyAttributes* attributes;
  const std::size_t* first_copies;  ///< where each of the attributes starts to apply
  std::size_t attribute_count;
};

void check_arrays(const Batch& batch) {
  require(batch.targets && batch.sources && batch.sizes && batch.attributes && batch.first_copies);
  require(batch.count > 0 && batch.attribute_count > 0);
  const std::span firsts(batch.first_copies, batch.attribute_count);
  require(firsts.front() == 0 && firsts.back() < batch.count);
  require(std::ranges::adjacent_find(firsts, std::greater_equal()) == firsts.end());
}

std::shared_ptr<Work> copy_of(const MemoryMap& memory, const Batch& batch, std::size_t index) {
  const std::span firsts(batch.first_copies, batch.attribute_count);
  const cudaMemcpyAttributes& attributes =
      batch.attributes[std::ranges::upper_bound(firsts, index) - firsts.begin() - 1];
  const cudaMemcpySrcAccessOrder order = attributes.srcAccessOrder;
  require(cudaMemcpySrcAccessOrderStream <= order && order <= cudaMemcpySrcAccessOrderAny);
  require(attributes.flags <= cudaMemcpyFlagPreferOverlapWithCompute);
  auto work = make_copy(memory, {batch.targets[index]}, {batch.sources[index]}, batch.sizes[index],
                        1, cudaMemcpyDefault);
  require(work != nullptr);
  work->operation.source_order = static_cast<SourceOrder>(order);
  return work;
}

/// `failed` gets the index of a copy that is refused.
void submit(Request& request, const Batch& batch, std::size_t* failed, cudaStream_t handle) {
  if (failed != nullptr) *failed = SIZE_MAX;
  const StreamState& stream = request.runtime.stream(handle);
  require(stream.kind != StreamKind::legacy);
  check_arrays(batch);
  require(active_capture(stream) == nullptr, cudaErrorStreamCaptureUnsupported);
  std::vector<std::shared_ptr<Work>> copies;
  try {
    while (copies.size() < batch.count) {
      copies.push_back(copy_of(request.runtime.memory, batch, copies.size()));
    }
  } catch (const Refusal&) {
    if (failed != nullptr) *failed = copies.size();
    throw;
  }
  request.submit_batch(stream, std::move(copies));
}

}  // namespace

#if CUDART_VERSION >= 13000
cudaError_t cudaMemcpyBatchAsync(void* const* targets, const void* const* sources,
                                 const size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* first_copies,
                                 size_t attribute_count, cudaStream_t stream) {
  const struct {
    Batch batch;
    cudaStream_t stream;
  } params{{targets, sources, sizes, count, attributes, first_copies, attribute_count}, stream};
  return serve(__func__, params,
               [&](Request& request) { submit(request, params.batch, nullptr, stream); });
}
#else
cudaError_t cudaMemcpyBatchAsync(void** targets, void** sources, size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* first_copies,
                                 size_t attribute_count, size_t* failed, cudaStream_t stream) {
  const struct {
    Batch batch;
    size_t* failed;
    cudaStream_t stream;
  } params{
      {targets, sources, sizes, count, attributes, first_copies, attribute_count}, failed, stream};
  return serve(__func__, params,
               [&](Request& request) { submit(request, params.batch, failed, stream); });
}
#endif

#endif
