// Batches of copies. Linked against the simulator and against CUDA itself.
#include "sim/runtime/answers/graphs.h"

#if CUDART_VERSION >= 12080

namespace overlab::test {
namespace {

class Batches : public Graphs {
 protected:
  /// A batch's arguments. Each order applies from the copy that `firsts` gives for it.
  struct Batch {
    std::vector<void*> targets;
    std::vector<void*> sources;
    std::vector<std::size_t> sizes;
    std::vector<cudaMemcpySrcAccessOrder> orders = {cudaMemcpySrcAccessOrderStream};
    std::vector<std::size_t> firsts = {0};
  };

  static cudaError_t copy(Batch batch, cudaStream_t on) {
    std::vector<cudaMemcpyAttributes> attributes;
    for (const auto order : batch.orders) attributes.push_back({order});
    [[maybe_unused]] std::size_t failed = 0;
    return cudaMemcpyBatchAsync(batch.targets.data(), batch.sources.data(), batch.sizes.data(),
                                batch.sizes.size(), attributes.data(), batch.firsts.data(),
                                attributes.size(),
#if CUDART_VERSION < 13000
                                &failed,
#endif
                                on);
  }
};

TEST_F(Batches, RunInStreamOrder) {
  EXPECT_OK(copy({{device, device + 1}, {pinned + 5, pinned + 6}, {4, 4}}, stream));
  launch_mix({device, device, 2, 1, 5 * millisecond}, stream);
  EXPECT_OK(copy({{pinned, pinned + 1}, {device + 1, device}, {4, 4}}, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(std::pair(pinned[0], pinned[1]), std::pair(19U, 16U));

  for (unsigned* source : {pinned + 7, pageable.data() + 7}) {
    keep_busy(stream, 5 * millisecond);
    EXPECT_OK(copy({{device}, {source}, {4}, {cudaMemcpySrcAccessOrderDuringApiCall}}, stream));
    *source = 0;
    EXPECT_OK(cudaMemcpyAsync(source, device, 4, cudaMemcpyDefault, stream));
    EXPECT_OK(cudaStreamSynchronize(stream));
    EXPECT_EQ(*source, 7);
  }
}

TEST_F(Batches, AreChecked) {
  constexpr auto any = cudaMemcpySrcAccessOrderAny;
  const Batch one{{device}, {pinned}, {4}};
  EXPECT_OK(copy(one, cudaStreamPerThread));
  EXPECT_INVALID(copy(one, nullptr));
  EXPECT_EQ(DURING(copy(one, stream)), Errors(cudaErrorStreamCaptureUnsupported, cudaSuccess));
  EXPECT_INVALID(copy({}, stream));
  EXPECT_INVALID(copy({{device}, {pinned}, {0}}, stream));
  EXPECT_INVALID(copy({{device}, {pinned}, {bytes + 1}}, stream));
  EXPECT_INVALID(copy({{device}, {pinned}, {4}, {cudaMemcpySrcAccessOrderInvalid}}, stream));
  EXPECT_INVALID(copy({{device}, {pinned}, {4}, {any}, {1}}, stream));
  Batch two{{device + 1, device + 2}, {pinned, pinned}, {4, 4}, {any, any}, {0, 1}};
  EXPECT_OK(copy(two, stream));
  for (const std::size_t wrong : {0, 2}) {
    two.firsts[1] = wrong;
    EXPECT_INVALID(copy(two, stream));
  }
}

}  // namespace
}  // namespace overlab::test

#endif
