// Attributes, and what the trace makes of them. Linked against the simulator and against CUDA
// itself.
#include "sim/runtime/answers/graphs.h"

#if CUDART_VERSION >= 12040

namespace overlab::test {
namespace {

class Attributes : public Recorded {
 protected:
  void SetUp() override {
    Recorded::SetUp();
    if (!IsSkipped()) untimed = make_event(cudaEventDisableTiming);
  }

  cudaError_t launch_with(std::vector<cudaLaunchAttribute> list, dim3 grid = 4) {
    const cudaLaunchConfig_t config{grid,   32,          0,
                                    stream, list.data(), static_cast<unsigned>(list.size())};
    return cudaLaunchKernelExC(&config, mix_stub(), arguments);
  }

  static cudaLaunchAttribute priority(int value) {
    return {.id = cudaLaunchAttributePriority, .val = {.priority = value}};
  }

  static cudaLaunchAttribute cluster(unsigned blocks) {
    return {.id = cudaLaunchAttributeClusterDimension, .val = {.clusterDim = {blocks, 1, 1}}};
  }

  static cudaLaunchAttribute on_start(cudaEvent_t which) {
    return {.id = cudaLaunchAttributeLaunchCompletionEvent,
            .val = {.launchCompletionEvent = {which}}};
  }

  static cudaLaunchAttribute on_trigger(cudaEvent_t which) {
    return {.id = cudaLaunchAttributeProgrammaticEvent, .val = {.programmaticEvent = {which}}};
  }

  cudaLaunchAttribute window(float ratio) const {
    return {.id = cudaLaunchAttributeAccessPolicyWindow,
            .val = {.accessPolicyWindow = {device, bytes, ratio, cudaAccessPropertyPersisting,
                                           cudaAccessPropertyStreaming}}};
  }

  static cudaError_t set(cudaStream_t on, const cudaLaunchAttribute& one) {
    return cudaStreamSetAttribute(on, one.id, &one.val);
  }

  static cudaError_t set(cudaGraphNode_t on, const cudaLaunchAttribute& one) {
    return cudaGraphKernelNodeSetAttribute(on, one.id, &one.val);
  }

  static int last_priority() { return recorder().lock()->priority_of(last_operation()); }

  static bool has_clusters() {
    int has = 0;
    EXPECT_OK(cudaDeviceGetAttribute(&has, cudaDevAttrClusterLaunch, 0));
    return has != 0;
  }

  cudaEvent_t untimed = nullptr;
};

TEST_F(Attributes, OfALaunchAreChecked) {
  const cudaLaunchAttribute cooperative{.id = cudaLaunchAttributeCooperative,
                                        .val = {.cooperative = 1}};
  mix = {pinned, pinned, 1, 1};
  EXPECT_OK(launch_with({{cudaLaunchAttributeIgnore}, window(1), cooperative, priority(-1)}));
  EXPECT_EQ(last_priority(), -1);
  EXPECT_INVALID(launch_with({window(2)}));
  EXPECT_INVALID(launch_with({{.id = cudaLaunchAttributeSynchronizationPolicy,
                               .val = {.syncPolicy = cudaSyncPolicySpin}}}));
  EXPECT_EQ(launch_with({cooperative}, 100000), cudaErrorCooperativeLaunchTooLarge);
  EXPECT_EQ(launch_with({on_start(event)}), cudaErrorNotSupported);
  EXPECT_EQ(launch_with({on_start(nullptr)}), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(launch_with({{cudaLaunchAttributeDeviceUpdatableKernelNode}}), cudaErrorNotSupported);
  EXPECT_OK(cudaLaunchCooperativeKernel(mix_stub(), 4, 32, arguments, 0, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(pinned[0], 4);
  EXPECT_EQ(DURING(launch_with({on_start(event)})), Errors(cudaErrorNotSupported, cudaSuccess));
  EXPECT_EQ(DURING(launch_with({cooperative}, 100000)),
            invalidates(cudaErrorCooperativeLaunchTooLarge));

  if (!has_clusters()) return;
  EXPECT_OK(launch_with({cluster(2)}));
  EXPECT_EQ(launch_with({cluster(3)}), cudaErrorInvalidClusterSize);
  EXPECT_EQ(launch_with({cluster(16)}, 16), cudaErrorInvalidClusterSize);
}

TEST_F(Attributes, OfALaunchRecordEvents) {
  launch_mix({pinned, pinned, 1, 1, 5 * millisecond}, stream);
  mix = {.wait_ns = 100 * millisecond};
  EXPECT_OK(launch_with({on_start(untimed)}));
  EXPECT_OK(cudaEventSynchronize(untimed));
  EXPECT_EQ(pinned[0], 1);
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  EXPECT_EQ(DURING((launch_with({on_start(untimed)}), cudaStreamWaitEvent(other, untimed),
                    keep_busy(other, 0), join(), cudaSuccess)),
            allowed);
  EXPECT_EQ(shape(), "K K0 K1^");

  if (!has_clusters()) return;  // the same devices have programmatic launches
  mix = {pinned, pinned, 1, 2, 5 * millisecond};
  EXPECT_OK(launch_with({on_trigger(untimed)}));
  EXPECT_OK(cudaEventSynchronize(untimed));
  EXPECT_EQ(pinned[0], 5);
  EXPECT_EQ(DURING((launch_with({on_trigger(untimed)}), cudaStreamWaitEvent(other, untimed),
                    keep_busy(other, 0), join(), cudaSuccess)),
            allowed);
  EXPECT_EQ(shape(), "K K0 K1!");
  EXPECT_EQ(DURING(launch_with({{.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                 .val = {.programmaticStreamSerializationAllowed = 1}}})),
            allowed);
  EXPECT_EQ(shape(), "K K0!");
}

TEST_F(Attributes, OfAStreamAreKeptAndCopied) {
  int greatest = 0;
  EXPECT_OK(cudaDeviceGetStreamPriorityRange(nullptr, &greatest));
  EXPECT_OK(set(stream, priority(-100)));
  EXPECT_OK(set(stream, window(0.5)));
  EXPECT_INVALID(set(stream, window(2)));
  EXPECT_INVALID(set(stream, cluster(1)));
  EXPECT_INVALID(set(stream, {cudaLaunchAttributeSynchronizationPolicy}));
  EXPECT_OK(cudaStreamCopyAttributes(other, stream));
  cudaStreamAttrValue value{};
  EXPECT_OK(cudaStreamGetAttribute(other, cudaLaunchAttributeAccessPolicyWindow, &value));
  EXPECT_EQ(value.accessPolicyWindow.hitRatio, 0.5);
  EXPECT_OK(cudaStreamGetPriority(other, &value.priority));
  EXPECT_EQ(value.priority, greatest);
  keep_busy(other, 0);
  EXPECT_EQ(last_priority(), greatest);
  EXPECT_OK(cudaCtxResetPersistingL2Cache());
}

TEST_F(Attributes, OfANodeGiveItsPriorityOnlyIfTheGraphAsks) {
  const auto priority_in = [&](unsigned long long flags) {
    instantiate(flags);
    launch_and_wait(1);
    return last_priority();
  };
  EXPECT_OK(set(stream, priority(-2)));
  EXPECT_EQ(DURING(cudaSuccess), allowed);
  EXPECT_OK(set(stream, priority(0)));
  const cudaGraphNode_t captured = nodes_of(graph).at(0);
  EXPECT_EQ(priority_in(0), 0);
  EXPECT_EQ(priority_in(cudaGraphInstantiateFlagUseNodePriority), -2);

  EXPECT_OK(set(captured, priority(-1)));
  cudaGraphExecUpdateResultInfo info{};
  EXPECT_EQ(cudaGraphExecUpdate(executable, graph, &info), cudaErrorGraphExecUpdateFailure);
  EXPECT_EQ(info.result, cudaGraphExecUpdateErrorAttributesChanged);

  EXPECT_OK(cudaGraphKernelNodeCopyAttributes(add_kernel({captured}), captured));
  const cudaKernelNodeParams what = launch();
  EXPECT_OK(cudaGraphKernelNodeSetParams(node, &what));
  cudaKernelNodeAttrValue value{};
  EXPECT_OK(cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributePriority, &value));
  EXPECT_EQ(value.priority, -1);
  EXPECT_EQ(priority_in(cudaGraphInstantiateFlagUseNodePriority), -1);
  EXPECT_INVALID(set(node, on_start(untimed)));
  EXPECT_INVALID(set(add_empty(), priority(-1)));
}

}  // namespace
}  // namespace overlab::test

#endif
