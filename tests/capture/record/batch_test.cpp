// Batched copies, in the signatures of CUDA 12.8 and of 13.
#include "capture/record/program.h"
#include "capture/record/timings.h"

#if CUDA_VERSION >= 12080

namespace overlab::record {
namespace {

class Batches : public Program {
 protected:
  /// Every argument of these calls takes a word.
  Id call_with(std::string_view name, std::vector<const void*> words, bool has_failed_index,
               std::size_t place) {
    if (has_failed_index) words.insert(words.begin() + place, nullptr);
    words.push_back(stream_);
    recorder_.enter(name, words.data());
    return recorder_.exit(0);
  }

  static const void* number(std::size_t value) { return reinterpret_cast<const void*>(value); }

  /// Uploads in stream order, but for the last, whose source the call reads.
  Id upload(std::string_view name, const std::vector<std::size_t>& sizes, bool old = false) {
    const std::vector<char*> targets(sizes.size(), device_);
    const std::vector<char*> sources(sizes.size(), host_);
    const cudaMemcpyAttributes attributes[] = {{cudaMemcpySrcAccessOrderStream},
                                               {cudaMemcpySrcAccessOrderDuringApiCall}};
    const std::size_t firsts[] = {0, sizes.size() - 1};
    return call_with(name,
                     {targets.data(), sources.data(), sizes.data(), number(sizes.size()),
                      attributes, firsts, number(2)},
                     old, 7);
  }

  char* device_ = device_memory();
  char* host_ = pinned_memory();
  cudaStream_t stream_ = new_stream();
};

using Form = std::pair<std::string_view, bool>;

TEST_F(Batches, EachCopyIsAnOperationWithItsOwnSourceOrder) {
  for (const auto& [name, old] :
       {Form{"cudaMemcpyBatchAsync_v12080", true}, Form{"cudaMemcpyBatchAsync_ptsz_v13000", false},
        Form{"cuMemcpyBatchAsync", true}, Form{"cuMemcpyBatchAsync_v2", false}}) {
    SCOPED_TRACE(name);
    const Id id = upload(name, {8, 16, 32}, old);
    EXPECT_EQ(row(id).stream, recorder_.stream_id(stream_));
    EXPECT_EQ(operation(id, 1).amount, 16U);
    EXPECT_EQ(operation(id, 1).source_order, SourceOrder::stream);
    EXPECT_EQ(operation(id, 2).source_order, SourceOrder::during_call);
  }
}

TEST_F(Batches, BoxesKeepTheirRows) {
  cudaMemcpy3DBatchOp box{.extent = {16, 4, 2}, .srcAccessOrder = cudaMemcpySrcAccessOrderAny};
  box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
  box.src.op.ptr = {device_, 64};
  box.dst.op.ptr = {host_};
  const cudaMemcpy3DBatchOp boxes[] = {box, box};
  for (const auto& [name, old] :
       {Form{"cudaMemcpy3DBatchAsync_v12080", true}, Form{"cudaMemcpy3DBatchAsync_v13000", false},
        Form{"cuMemcpy3DBatchAsync", true}, Form{"cuMemcpy3DBatchAsync_v2_ptsz", false}}) {
    SCOPED_TRACE(name);
    const Operation copy = operation(call_with(name, {number(2), boxes, number(0)}, old, 2), 1);
    EXPECT_EQ(copy.stream, recorder_.stream_id(stream_));
    EXPECT_EQ(std::pair(copy.kind, copy.source_order),
              std::pair(OperationKind::download, SourceOrder::any));
    EXPECT_EQ(copy.accesses[0].end(), address_of(device_) + 7 * 64 + 16);
    EXPECT_EQ(copy.accesses[1].end(), address_of(host_) + 128);
  }
}

TEST_F(Batches, CopiesThatShareARecordShareItsTimeByTheirBytes) {
  Timings timings(recorder_.state());
  const Id id = upload("cudaMemcpyBatchAsync_v13000", {64, 10, 30, 10, 8});
  timings.expect(1, {id}, "");
  timings.apply(
      {{.kind = Timing::Kind::copy, .correlation = 1, .bytes = 8, .start = 300, .end = 310}});
  timings.apply({{.kind = Timing::Kind::copy,
                  .correlation = 1,
                  .bytes = 50,
                  .start = 100,
                  .end = 200,
                  .copies = 3}});
  EXPECT_FALSE(operation(id).timed);
  timings.apply(
      {{.kind = Timing::Kind::copy, .correlation = 1, .bytes = 64, .start = 10, .end = 90}});

  std::vector<Nanos> times;
  for (const Operation& copy : trace().operations)
    times.insert(times.end(), {copy.start, copy.end});
  EXPECT_EQ(times, (std::vector<Nanos>{10, 90, 100, 120, 120, 180, 180, 200, 300, 310}));
  EXPECT_EQ(trace().limits.size(), 1U);
}

}  // namespace
}  // namespace overlab::record

#endif
