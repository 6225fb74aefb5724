// The attributes of streams and of kernel nodes.
#include "sim/runtime/launch.h"

using namespace overlab;
using namespace overlab::sim;

namespace {

Attributes& attributes_of(Request& request, cudaGraphNode_t node) {
  return request.runtime.graphs.at(node, cudaGraphNodeTypeKernel).attributes;
}

}  // namespace

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   cudaStreamAttrValue* value) {
  return serve(__func__, [&](Request& request) {
    out(value) = request.runtime.stream(stream).attributes.get(Attributes::stream, id);
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   const cudaStreamAttrValue* value) {
  const cudaStreamSetAttribute_v11000_params params{stream, id, value};
  return serve(__func__, params, [&](Request& request) {
    request.runtime.stream(stream).attributes.set(Attributes::stream, id, out(value),
                                                  request.runtime.options.device);
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return serve(__func__, cudaStreamCopyAttributes_v11000_params{to, from}, [&](Request& request) {
    StreamState& target = request.runtime.stream(to);
    const StreamState& source = request.runtime.stream(from);
    require(target.device == source.device);
    target.attributes = source.attributes;
  });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            cudaKernelNodeAttrValue* value) {
  return serve(__func__, [&](Request& request) {
    out(value) = attributes_of(request, node).get(Attributes::node, id);
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue* value) {
  const cudaGraphKernelNodeSetAttribute_v11000_params params{node, id, value};
  return serve(__func__, params, [&](Request& request) {
    Node& kernel = request.runtime.graphs.at(node, cudaGraphNodeTypeKernel);
    Attributes changed = kernel.attributes;
    changed.set(Attributes::node, id, out(value), request.runtime.options.device);
    check_grid(std::get<Launch>(kernel.content.work->effect), changed);
    kernel.attributes = std::move(changed);
  });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  const cudaGraphKernelNodeCopyAttributes_v11000_params params{to, from};
  return serve(__func__, params, [&](Request& request) {
    attributes_of(request, to) = attributes_of(request, from);
  });
}

// The simulated device has no cache for an access policy to act on.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return serve(__func__, [](Request&) {});
}
