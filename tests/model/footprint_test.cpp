#include "model/footprint.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "model/allocation_table.h"

namespace overlab::model {
namespace {

using Bits = std::vector<std::uint64_t>;
using Bytes = std::set<std::uint64_t>;

Bits bits_where(std::uint64_t count, auto holds) {
  Bits bits((count + 63) / 64);
  for (std::uint64_t i = 0; i < count; ++i) bits[i / 64] |= std::uint64_t{holds(i)} << (i % 64);
  return bits;
}

Bytes bytes_of(const Access& access) {
  Bytes bytes;
  for_each_run(access, [&](ByteRange run) {
    for (std::uint64_t byte = run.begin; byte < run.end; ++byte) bytes.insert(byte);
  });
  return bytes;
}

TEST(Footprint, ABitmapBecomesExactlyItsBytes) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const std::uint64_t unit = 1 << random() % 3;
    const std::uint64_t period = 1 + random() % 90;
    const std::uint64_t noise = 1 + random() % 300;
    Bytes marked;
    const Bits bits = bits_where(random() % 1500, [&](std::uint64_t i) {
      const bool set = (i % period < period / 3) != (random() % noise == 0);
      for (std::uint64_t byte = 0; set && byte < unit; ++byte) marked.insert(512 + i * unit + byte);
      return set;
    });
    Bytes found;
    for (const Access& access : accesses_from_bitmap(512, unit, bits, AccessKind::write)) {
      found.merge(bytes_of(access));
    }
    ASSERT_EQ(found, marked) << trial;
  }
}

TEST(Footprint, StridesAndScatterStaySmall) {
  constexpr std::uint64_t count = 1 << 20;
  const auto accesses = [](auto holds) {
    return accesses_from_bitmap(0, 4, bits_where(count, holds), AccessKind::read);
  };
  EXPECT_EQ(accesses([](std::uint64_t i) { return i >= 5; }),
            (std::vector<Access>{{.address = 20, .size = 4 * count - 20}}));
  EXPECT_EQ(accesses([](std::uint64_t i) { return i % 4 == 1; }),
            (std::vector<Access>{{.address = 4, .size = 4, .pitch = 16, .rows = count / 4}}));
  std::mt19937_64 random(2);
  const std::vector<Access> scattered = accesses([&](std::uint64_t) { return random() % 2 == 0; });
  ASSERT_EQ(scattered.size(), 1U);
  EXPECT_EQ(scattered[0].mask.words().size(), count / 64);
}

TEST(Footprint, TwoAccessesMeetOnlyInAByteOfBoth) {
  std::mt19937_64 random(3);
  const auto any_access = [&] {
    Access access{.address = random() % 64, .size = 1 + random() % 4};
    access.pitch = access.size + random() % 12;
    access.rows = 1 + random() % 20;
    if (random() % 2 == 0) access.mask = RowMask(Bits{random()});
    return access;
  };
  int meetings = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const Access one = any_access();
    const Access other = any_access();
    const ByteRange range{random() % 60, 60 + random() % 200};
    const Bytes others = bytes_of(other);
    const bool expected = std::ranges::any_of(bytes_of(one), [&](std::uint64_t byte) {
      return others.contains(byte) && range.begin <= byte && byte < range.end;
    });
    ASSERT_EQ(meet(one, other, range), expected) << trial;
    meetings += expected ? 1 : 0;
  }
  EXPECT_GT(meetings, 200);
}

TEST(AllocationTable, ANewEntryReplacesThoseThatItOverlaps) {
  AllocationTable<Access> table;
  table.add({.address = 100, .size = 50});
  table.add({.address = 200, .size = 50});
  EXPECT_EQ(table.find(149)->address, 100U);
  EXPECT_EQ(table.find(150), nullptr);
  EXPECT_EQ(table.find(ByteRange{120, 151}), nullptr);
  EXPECT_EQ(table.find(Access{.address = 120, .size = ~0ULL}.extent()), nullptr);
  table.add({.address = 140, .size = 61});
  EXPECT_EQ(table.find(100), nullptr);
  EXPECT_EQ(table.find(220), nullptr);
  EXPECT_EQ(table.find(ByteRange{140, 201})->address, 140U);
}

}  // namespace
}  // namespace overlab::model
