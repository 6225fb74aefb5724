// The fact `device_bytes`.
#include <gtest/gtest.h>

#include "judge/analysis.h"
#include "support/program_builder.h"

namespace overlab::device_memory_test {
namespace {

using enum CallKind;

constexpr std::uint64_t size = 1 << 20;

class DeviceBytes : public testing::Test, public test::ProgramBuilder {
 protected:
  std::uint64_t take(Memory memory, CallKind kind = allocate, Id on = none) {
    Call& made = call(kind, on);
    made.memory = memory;
    made.size = size;
    return made.address = next_ += 2 * size;
  }

  void give_back(std::uint64_t address, CallKind kind = release, Id on = none) {
    Call& freed = call(kind, on);
    freed.address = address;
    freed.size = size;
  }

  void borrow(Id on) { give_back(take(Memory::device, allocate_async, on), release_async, on); }

  double buffers_held() const {
    return analyze(trace, Thresholds{}, {"device_bytes"}).facts.at("device_bytes").value / size;
  }

  const Id a = stream();
  const Id b = stream();

 private:
  std::uint64_t next_ = 1ULL << 32;
};

TEST_F(DeviceBytes, OnlyWhatIsHeldAtOnceCounts) {
  give_back(take(Memory::device));
  take(Memory::device);
  EXPECT_EQ(buffers_held(), 1);
}

TEST_F(DeviceBytes, ManagedMemoryAndVariablesCount) {
  take(Memory::managed);
  trace.variables.push_back({"table", size, size});
  EXPECT_EQ(buffers_held(), 2);
}

TEST_F(DeviceBytes, HostMemoryCountsOnceAKernelWorksOnIt) {
  const std::uint64_t host = take(Memory::pinned);
  copy(OperationKind::upload, a, take(Memory::device), host, size);
  EXPECT_EQ(buffers_held(), 1);
  for (const std::uint64_t offset : {0, 64}) {
    launch(a, {.accesses = {{.address = host + offset, .size = 64, .memory = Memory::pinned}}});
  }
  EXPECT_EQ(buffers_held(), 2);
}

TEST_F(DeviceBytes, AStreamOrderedFreeMakesRoomOnlyForWhatFollowsIt) {
  borrow(a);
  borrow(a);
  call(event_record, a, 0);
  call(stream_wait, b, 0);
  borrow(b);
  call(stream_sync, b);
  borrow(a);
  EXPECT_EQ(buffers_held(), 1);
  borrow(b);
  EXPECT_EQ(buffers_held(), 2);
}

TEST_F(DeviceBytes, AGraphsBranchesEachHoldTheirOwn) {
  for (const Id on : {a, a, b}) borrow(on);
  for (Call& made : trace.calls) {
    made.name = name(made.kind == allocate_async ? "cudaMallocAsync" : "cudaFreeAsync");
    made.kind = other;
    made.captured = true;
  }
  EXPECT_EQ(buffers_held(), 2);
}

}  // namespace
}  // namespace overlab::device_memory_test
