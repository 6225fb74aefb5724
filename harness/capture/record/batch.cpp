#include "capture/record/request.h"

#include <cuda.h>
#include <driver_types.h>

#include <algorithm>

namespace overlab::record {
namespace {

// CUDA 12.8's structs, which both APIs lay out alike. They are spelt out, since a traced program
// may be built with a newer toolkit than ours.
struct CopyAttributes {
  int source_order;
  std::array<int, 5> hints;
};

struct Operand {
  int type;
  std::uint64_t address;
  std::uint64_t row_length;    ///< 0 when the rows touch
  std::uint64_t layer_height;  ///< 0 when the slices touch
  std::uint64_t hint;
};

struct Box {
  Operand source;
  Operand target;
  cudaExtent extent;
  int source_order;
};

constexpr int array_operand = 2;

#if CUDA_VERSION >= 12080
static_assert(sizeof(CopyAttributes) == sizeof(cudaMemcpyAttributes));
static_assert(sizeof(Box) == sizeof(cudaMemcpy3DBatchOp));
static_assert(array_operand == cudaMemcpyOperandTypeArray);
static_assert(static_cast<int>(SourceOrder::during_call) == cudaMemcpySrcAccessOrderDuringApiCall);
#endif

/// An order that a later CUDA adds is taken to promise the least.
SourceOrder order_of(int given) {
  return static_cast<SourceOrder>(std::clamp(given, 1, static_cast<int>(SourceOrder::any)));
}

Side side_of(const Operand& operand, const cudaExtent& extent) {
  if (operand.type == array_operand) return {.place = Side::Place::array};
  return {.address = operand.address,
          .pitch = operand.row_length != 0 ? operand.row_length : extent.width,
          .slice_rows = operand.layer_height};
}

void select_box(Request& request, const Box& box) {
  request.source = side_of(box.source, box.extent);
  request.target = side_of(box.target, box.extent);
  request.size = box.extent.width;
  request.rows = box.extent.height;
  request.slices = box.extent.depth;
  request.source_order = order_of(box.source_order);
}

SourceOrder order_of_copy(const Batch& batch, std::size_t index) {
  const std::size_t* first = batch.first_copies;
  const std::size_t* next = std::upper_bound(first, first + batch.attribute_count, index);
  if (next == first) return SourceOrder::stream;
  const auto* attributes = static_cast<const CopyAttributes*>(batch.attributes);
  return order_of(attributes[next - first - 1].source_order);
}

}  // namespace

void select_copy(Request& request, std::size_t index) {
  request.payload = Payload::copy;
  if (request.batch.boxes != nullptr) {
    return select_box(request, static_cast<const Box*>(request.batch.boxes)[index]);
  }
  request.source.address = address_of(request.sources[index]);
  request.target.address = address_of(request.targets[index]);
  request.size = request.sizes[index];
  request.source_order = order_of_copy(request.batch, index);
}

}  // namespace overlab::record
