#include "sim/ptx/behaviour.h"

namespace overlab::ptx::test {
namespace {

class Fault : public Behaviour {};

TEST_P(Fault, PastAnAllocationNamesTheLineAndTheThread) {
  const u64 in = device.add_buffer(4096);
  const u64 out = device.add_buffer(400);
  const Failure failure = fail("copy_strided", sized(4, 64), {in, out, 1});
  EXPECT_EQ(failure.kind, Failure::Kind::out_of_bounds);
  EXPECT_EQ(failure.message,
            "writes 4 bytes of global memory, just past the end of an allocation of 400 bytes");
  EXPECT_EQ(comment_at(failure), "copy");
  EXPECT_EQ(failure.block, (Dim3{1, 0, 0}));
  EXPECT_EQ(failure.thread, (Dim3{36, 0, 0}));
  EXPECT_EQ(failure.address, out + 400);
  EXPECT_EQ(failure.allocation.value().address, out);
}

TEST_P(Fault, InAToolkitFunctionIsAtTheLineThatCallsIt) {
  const Failure failure = fail("add_at", {}, {device.add_buffer(8), 5});
  EXPECT_EQ(failure.message,
            "atomically updates 4 bytes of global memory, 12 bytes past the end of an allocation "
            "of 8 bytes");
  EXPECT_EQ(comment_at(failure), "atomic");
}

TEST_P(Fault, SaysWhatIsWrongWithAPointer) {
  const u64 buffer = device.add_buffer(6);
  const auto reading = [&](u64 address) {
    return fail("copy_strided", {}, {address, buffer, 1}).message;
  };
  const std::string read = "reads 4 bytes of global memory";
  EXPECT_EQ(reading(0), read + " through a null pointer");
  EXPECT_EQ(reading(0x5555'0000'0000), read + " through a pointer that is not to device memory");
  EXPECT_EQ(reading(buffer - 8), read + ", 8 bytes before the start of an allocation of 6 bytes");
  EXPECT_EQ(reading(buffer + 4), read + ", running over the end of an allocation of 6 bytes");
  EXPECT_EQ(reading(buffer + 2), read + " at an address that is not a multiple of 4");
}

TEST_P(Fault, IsFoundOnTheQuickPathToo) {
  const u64 in = device.add_buffer(256);
  const u64 out = device.add_buffer(256);
  EXPECT_EQ(fail("copy_strided", sized(1, 32), {in + 2, out, 1}).kind, Failure::Kind::misaligned);
  EXPECT_EQ(fail("copy_strided", sized(1, 32), {in + 132, out, 1}).thread[0], 31);
  device.read_only.insert(out);
  EXPECT_EQ(fail("copy_strided", sized(1, 32), {in, out, 1}).message,
            "writes 4 bytes of global memory that is read-only");
}

TEST_P(Fault, InOtherSpaces) {
  const u64 out = device.add_buffer(64);
  const Failure shared = fail("shared_at", sized(1, 32), {out, 1});
  EXPECT_EQ(shared.message,
            "writes 4 bytes of shared memory, just past the end of the block's 128 bytes");
  EXPECT_EQ(comment_at(shared), "shared");
  EXPECT_EQ(fail("shared_at", sized(1, 32), {out, static_cast<u64>(-2)}).message,
            "writes 4 bytes of shared memory, 8 bytes before the start of the block's 128 bytes");
  EXPECT_TRUE(contains(fail("local_at", {}, {out, 100}).message, "reads 4 bytes of local memory"));
  EXPECT_TRUE(contains(fail("constant_at", {}, {out, 4}).message,
                       "past the end of an allocation of 16 bytes"));
}

TEST_P(Fault, AnAssertionKeepsWhatWasPrinted) {
  const Failure failure = fail("assert_below", sized(4, 32), {40});
  EXPECT_EQ(failure.kind, Failure::Kind::assertion);
  EXPECT_TRUE(
      failure.message.ends_with(": void assert_below(int): block: [1,0,0], thread: [8,0,0] "
                                "Assertion `thread_number() < limit` failed."))
      << failure.message;
  EXPECT_EQ(comment_at(failure), "assert");
  EXPECT_EQ(device.printed, "block 0\nblock 1\n");
}

TEST_P(Fault, InCallsAndOnTheHeap) {
  EXPECT_EQ(fail("bottomless", {}, {device.add_buffer(8)}).kind, Failure::Kind::stack_overflow);
  EXPECT_TRUE(contains(fail("call_pointer", {}, {0x401000}).message, "not to a device function"));
  EXPECT_TRUE(contains(fail("free_twice", {}, {}).message, "frees it twice"));
  EXPECT_EQ(fail("use_after_free", {}, {}).kind, Failure::Kind::out_of_bounds);
}

TEST_P(Fault, AGridSyncNeedsACooperativeLaunch) {
  const u64 out = device.add_buffer(2 * 5 * 64 * sizeof(int));
  Launch shape = sized(5, 64);
  EXPECT_TRUE(contains(fail("sync_grid", shape, {out}).message, "cooperative launch"));
  shape.cooperative = true;
  EXPECT_EQ(succeed("sync_grid", shape, {out}).footprint.size(), 2);
  EXPECT_EQ(device.download<int>(out), std::vector<int>(2 * 5 * 64, 1));
}

TEST_P(Fault, UninitialisedSharedMemoryIsZeroInEveryBlock) {
  const u64 out = device.upload(std::vector<int>(96, 5));
  succeed("uninitialised", sized(3, 32), {out});
  EXPECT_EQ(device.download<int>(out), std::vector<int>(96, 0));
}

OVERLAB_FOR_BOTH_BUILDS(Fault);

}  // namespace
}  // namespace overlab::ptx::test
