#include <random>
#include <set>

#include "sim/ptx/behaviour.h"
#include "sim/ptx/run/bitmap.h"

namespace overlab::ptx::test {
namespace {

/// By offset in the allocation.
std::set<u64> bytes_in(const Touched& touched) {
  std::set<u64> bytes;
  for (u64 byte = 0; byte < touched.words.size() * 64 * touched.bytes_per_bit; ++byte) {
    const u64 bit = byte / touched.bytes_per_bit;
    if ((touched.words[bit / 64] >> bit % 64 & 1) != 0) {
      bytes.insert(touched.base + byte - touched.allocation);
    }
  }
  return bytes;
}

std::set<u64> byte_runs(u64 first, u64 size, u64 count = 1, u64 stride = 0) {
  std::set<u64> bytes;
  for (u64 i = 0; i < size * count; ++i) bytes.insert(first + i / size * stride + i % size);
  return bytes;
}

class Footprint : public Behaviour {};

TEST_P(Footprint, HasJustTheBytesThatWereTouched) {
  for (const u64 stride : {0, 1, 3, 700}) {
    const u64 in = device.add_buffer(1 << 20);
    const u64 out = device.add_buffer(1 << 20);
    const Result result = succeed("copy_strided", sized(3, 50), {in + 65500, out + 8, stride});
    ASSERT_EQ(result.footprint.size(), 2);
    EXPECT_EQ(result.footprint[0].allocation, in);
    EXPECT_EQ(result.footprint[0].access, Access::read);
    EXPECT_EQ(bytes_in(result.footprint[0]), byte_runs(65500, 600));
    EXPECT_LE(result.footprint[0].words.size(), 4) << "it covers only the span";
    EXPECT_EQ(result.footprint[1].access, Access::write);
    EXPECT_EQ(bytes_in(result.footprint[1]), byte_runs(8, 4, 150, 4 * stride));
    EXPECT_EQ(result.counters.distinct_bytes_read, 600);
  }
}

TEST_P(Footprint, KeepsKindsAndNarrowAccessesApart) {
  const Result result = succeed("mixed_widths", sized(1, 32), {device.add_buffer(70002)});
  std::set<u64> written = byte_runs(200, 64);
  written.insert(70001);
  ASSERT_EQ(result.footprint.size(), 3);
  EXPECT_EQ(bytes_in(result.footprint[0]), byte_runs(3, 1));
  EXPECT_EQ(bytes_in(result.footprint[1]), written);
  EXPECT_EQ(result.footprint[2].access, Access::atomic);
  EXPECT_EQ(bytes_in(result.footprint[2]), byte_runs(4000, 4));
}

TEST_P(Footprint, FollowsAPointerInMemory) {
  const u64 target = device.add_buffer(16);
  const Result result = succeed("follow", {}, {device.upload(std::vector{target + 8})});
  EXPECT_EQ(device.view<int>(target)[2], 7);
  EXPECT_EQ(result.footprint.at(0).allocation, target);
  EXPECT_EQ(bytes_in(result.footprint.at(0)), byte_runs(8, 4));
}

TEST_P(Footprint, CountsSectorsAndAtomics) {
  const u64 buffer = device.add_buffer(1 << 16);
  const Counters copied = succeed("copy_strided", sized(2, 64), {buffer, buffer, 16}).counters;
  EXPECT_EQ(copied.warps, 4);
  EXPECT_EQ(copied.sectors_read, 16);
  EXPECT_EQ(copied.sectors_written, 128);
  EXPECT_EQ(copied.of(Unit::memory), 8);

  const Counters added = succeed("add_at", sized(5, 64), {buffer, 0}).counters;
  EXPECT_EQ(added.global_atomics, 320);
  EXPECT_EQ(added.hottest_address_atomics, 320);
  EXPECT_EQ(added.hottest_address_instructions, 10);
}

OVERLAB_FOR_BOTH_BUILDS(Footprint);

TEST(Bitmap, AgreesWithASetOfBytes) {
  constexpr u64 size = 3 * Bitmap::page_bytes + 10;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::array<Bitmap, 2> bitmaps = {Bitmap(size), Bitmap(size)};
    std::array<std::set<u64>, 2> sets;
    for (u32 i = 0; i < 8; ++i) {
      // Near the ends of pages, and mostly in whole words.
      const u64 unit = random() % 4 == 0 ? 1 : 4;
      const u64 start = ((1 + random() % 3) * Bitmap::page_bytes - random() % 900) / unit * unit;
      const u64 count = std::min(unit * (1 + random() % 80), size - start);
      if (!bitmaps[i % 2].try_mark(start, count)) bitmaps[i % 2].mark(start, count);
      sets[i % 2].merge(byte_runs(start, count));
    }
    const bool overlap =
        std::ranges::any_of(sets[0], [&](u64 byte) { return sets[1].contains(byte); });
    ASSERT_EQ(bitmaps[0].overlaps(bitmaps[1]), overlap) << seed;
    bitmaps[0].absorb(bitmaps[1]);
    sets[0].merge(sets[1]);
    ASSERT_EQ(bytes_in(bitmaps[0].touched(4096, Access::read)), sets[0]) << seed;
  }
}

}  // namespace
}  // namespace overlab::ptx::test
