#include "capture/record/program.h"
#include "capture/record/timings.h"
#include "model/managed.h"

namespace overlab::record {
namespace {

class Prefetches : public Program {
 protected:
  static constexpr std::size_t size = 1 << 20;

  /// As CUDA 12 first had it; -1 is the host.
  Id to_number(std::string_view name, int device, std::size_t offset = 0) {
    const struct {
      const void* data;
      std::size_t size;
      int device;
      cudaStream_t stream;
    } params{data_ + offset, size, device, stream_};
    return call(name, params);
  }

  Id to_location(std::string_view name, int device) {
    constexpr int on_device = 1, on_host = 2;
    const struct {
      const void* data;
      std::size_t size;
      int type, id;
      unsigned flags;
      cudaStream_t stream;
    } params{data_, size, device < 0 ? on_host : on_device, std::max(device, 0), 0, stream_};
    return call(name, params);
  }

  PagesMoved moved(bool to_device, std::size_t offset, Nanos start, bool prefetched = true) const {
    return {{to_device, prefetched, 0, size / 2, start, start + 10}, address_of(data_ + offset)};
  }

  char* data_ = fresh<char*>();
  cudaStream_t stream_ = new_stream();
};

TEST_F(Prefetches, EachFormIsAnOperationOnItsStreamWithNoAccesses) {
  for (const int device : {0, -1}) {
    for (const Id id : {to_number("cudaMemPrefetchAsync_v8000", device),
                        to_number("cudaMemPrefetchAsync_ptsz_v8000", device),
                        to_number("cuMemPrefetchAsync", device),
                        to_location("cudaMemPrefetchAsync_v12020", device),
                        to_location("cudaMemPrefetchAsync_v2", device),
                        to_location("cudaMemPrefetchAsync_v2_ptsz_v12020", device),
                        to_location("cuMemPrefetchAsync_v2", device)}) {
      SCOPED_TRACE(id);
      const Operation& prefetch = operation(id);
      EXPECT_EQ(prefetch.kind, device == 0 ? OperationKind::upload : OperationKind::download);
      EXPECT_EQ(prefetch.stream, recorder_.stream_id(stream_));
      EXPECT_EQ(prefetch.amount, size);
      EXPECT_EQ(model::prefetch_range(trace(), prefetch).end, address_of(data_) + size);
    }
  }
}

TEST_F(Prefetches, MigrationsGiveThemTheirTimesAndTheirBytes) {
  Timings timings(recorder_.state());
  const auto prefetch = [&](Nanos time, int device, std::size_t offset) {
    time_ = time;
    const Id id = to_number("cudaMemPrefetchAsync_v8000", device, offset);
    timings.expect(id, {id}, "");
    return id;
  };
  const Id idle = prefetch(100, 0, 0);
  const Id whole = prefetch(200, 0, 0);
  const Id half = prefetch(300, 0, size);
  const Id back = prefetch(400, -1, 0);
  const Id later = prefetch(900, 0, 0);
  timings.apply_migrations({moved(true, size / 2, 520), moved(true, 0, 500), moved(true, size, 540),
                            moved(false, 0, 600), moved(true, 0, 700, false)});

  const auto seen = [&](Id id) {
    return std::tuple(operation(id).start, operation(id).end, operation(id).amount);
  };
  EXPECT_FALSE(operation(idle).timed || operation(later).timed);
  EXPECT_EQ(seen(whole), std::tuple(500, 530, size));
  EXPECT_EQ(seen(half), std::tuple(540, 550, size / 2));
  EXPECT_EQ(seen(back), std::tuple(600, 610, size / 2));
  ASSERT_EQ(trace().migrations.size(), 1U);
  EXPECT_EQ(trace().migrations[0].start, 700);
}

}  // namespace
}  // namespace overlab::record
