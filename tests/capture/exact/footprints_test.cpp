// From the ring to an operation's accesses, with a made-up device.
#include "capture/exact/footprints.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "model/footprint.h"

namespace overlab::exact {
namespace {

using Bytes = std::set<std::uint64_t>;
constexpr std::uint64_t base = 0x7f00'0000'0000;

class MadeUpDevice : public testing::Test {
 protected:
  MadeUpDevice() { footprints.add_ring(*ring_); }

  Id launch() {
    const auto trace = recorder.lock();
    trace->operations.push_back({.provenance = Provenance::guessed});
    return trace->operations.size() - 1;
  }

  void send(unsigned collection, Message message, Key key, const std::vector<Word>& rest = {}) {
    std::vector words{pair_of(static_cast<unsigned>(message), collection), key.bits};
    words.insert(words.end(), rest.begin(), rest.end());
    ASSERT_EQ(words.size(), words_in(message));
    if (written_ + words.size() > ring_->consumed + Ring::size) footprints.read();
    for (const Word word : words) ring_->words[written_++ % Ring::size] = word;
  }

  void send_bytes(unsigned collection, Tag tag, Touch touch, const Bytes& bytes) {
    std::map<Word, std::vector<unsigned>, std::greater<>> pages;
    for (const Word byte : bytes) pages[Key::of(byte, tag, touch).bits].push_back(byte % page_size);
    for (const auto& [key, places] : pages) {
      if (places.back() - places.front() + 1 == places.size()) {
        send(collection, Message::run, {key}, {pair_of(places.front(), places.back() + 1)});
        continue;
      }
      std::vector<Word> bits(page_words);
      for (const unsigned place : places) bits[place / 64] |= Word{1} << place % 64;
      send(collection, Message::bitmap, {key}, bits);
    }
  }

  void finish(unsigned collection, const std::vector<Tag>& whole) {
    for (const Tag tag : whole) send(collection, Message::whole, Key::of(0, tag, Touch::read));
    send(collection, Message::end, {});
    footprints.read();
  }

  Operation operation(Id id) { return recorder.lock()->operations[id]; }

  Bytes touched(Id id, AccessKind kind) {
    Bytes bytes;
    for (const Access& access : operation(id).accesses) {
      if (access.kind != kind) continue;
      model::for_each_run(access, [&](ByteRange run) {
        for (std::uint64_t byte = run.begin; byte < run.end; ++byte) bytes.insert(byte);
      });
    }
    return bytes;
  }

  record::Recorder recorder{{}};
  Footprints footprints{recorder};

 private:
  std::unique_ptr<Ring> ring_ = std::make_unique<Ring>();
  Word written_ = 0;
};

Bytes random_bytes(std::mt19937& random, std::uint64_t room) {
  Bytes bytes;
  const std::uint64_t unit = 1 << random() % 4;
  for (int piece = random() % 4; piece >= 0; --piece) {
    const std::uint64_t rows = 1 + random() % 2 * (random() % 200);
    const std::uint64_t size = unit * (1 + random() % (rows == 1 ? 700 : 3));
    const std::uint64_t pitch = size + unit * (random() % 2000);
    const std::uint64_t first = random() % room / unit * unit;
    for (std::uint64_t index = 0; index < rows * size; ++index) {
      bytes.insert(base + (first + index / size * pitch + index % size) % room);
    }
  }
  return bytes;
}

// Together they send more than the ring holds.
TEST_F(MadeUpDevice, AnyBytesArriveAsTheyWereMarked) {
  constexpr std::uint64_t first_size = (3 << 20) + 100;
  constexpr std::uint64_t room = 8 << 20;
  footprints.add_allocation(base, first_size, Memory::device);
  footprints.add_allocation(base + first_size, room - first_size, Memory::managed);
  std::mt19937 random(1);
  for (Tag tag = 1; tag <= 60; ++tag) {
    const Id id = launch();
    const unsigned collection = footprints.expect(tag, {id});
    const Bytes read = random_bytes(random, room);
    Bytes written = random_bytes(random, room);
    Bytes in_another_entry = random_bytes(random, room);
    in_another_entry.insert(*written.begin());
    send_bytes(collection, tag, Touch::write, written);
    send_bytes(collection, tag, Touch::read, read);
    send_bytes(collection, tag, Touch::write, in_another_entry);
    finish(collection, {tag});

    written.merge(in_another_entry);
    ASSERT_TRUE(touched(id, AccessKind::read) == read) << tag;
    ASSERT_TRUE(touched(id, AccessKind::write) == written) << tag;
    for (const Access& access : operation(id).accesses) {
      const bool in_first = access.address < base + first_size;
      EXPECT_EQ(access.end() <= base + first_size, in_first);
      EXPECT_EQ(access.memory, in_first ? Memory::device : Memory::managed);
    }
  }
  EXPECT_TRUE(recorder.lock()->limits.empty());
}

TEST_F(MadeUpDevice, OnlyALaunchThatWasSeenWholeIsMeasured) {
  footprints.add_allocation(base, 100, Memory::device);
  const std::vector nodes{launch(), none, launch()};
  const unsigned collection = footprints.expect(8, nodes);
  for (const Tag tag : {8, 9, 10}) send_bytes(collection, tag, Touch::atomic, {base + tag});
  EXPECT_TRUE(footprints.read());
  finish(collection, {9, 10});
  EXPECT_FALSE(footprints.read());
  EXPECT_TRUE(operation(nodes[0]).is_guessed());
  EXPECT_EQ(touched(nodes[2], AccessKind::atomic), Bytes{base + 10});
}

TEST_F(MadeUpDevice, BytesBelongToTheMemoryThatWasThereAtTheLaunch) {
  footprints.add_allocation(base, 300, Memory::pinned);
  const Id early = launch();
  const unsigned first = footprints.expect(1, {early});
  footprints.add_allocation(base + 100, 100, Memory::device);
  const Id late = launch();
  const unsigned second = footprints.expect(2, {late});
  footprints.add_allocation(base, 4096, Memory::managed);
  for (const auto& [collection, tag] : {std::pair(second, 2U), std::pair(first, 1U)}) {
    send(collection, Message::run, Key::of(base, tag, Touch::write), {pair_of(150, 400)});
    finish(collection, {tag});
  }
  const auto written = [](std::uint64_t offset, std::uint64_t size, Memory memory) {
    return Access{
        .address = base + offset, .size = size, .memory = memory, .kind = AccessKind::write};
  };
  EXPECT_EQ(operation(early).accesses, std::vector{written(150, 150, Memory::pinned)});
  EXPECT_EQ(operation(late).accesses,
            (std::vector{written(150, 50, Memory::device), written(200, 100, Memory::pinned)}));
  EXPECT_EQ(recorder.lock()->limits.size(), 1U);  // for the bytes that nothing held
}

TEST_F(MadeUpDevice, TheTraceNamesOnlyTheVariablesThatAreUsed) {
  footprints.add_variable({"used", base, 4}, Memory::device, false);
  footprints.add_variable({"unused", base + 4, 4}, Memory::device, false);
  const unsigned collection = footprints.expect(1, {launch()});
  send_bytes(collection, 1, Touch::read, {base});
  send_bytes(collection, 1, Touch::write, {base});
  finish(collection, {1});
  ASSERT_EQ(recorder.lock()->variables.size(), 1U);
  EXPECT_EQ(recorder.lock()->variables[0].name, "used");
}

TEST(Tags, APatchFindsThemInItsOneValue) {
  for (const Tags tags : {Tags{1, 1}, Tags{6, 1}, Tags{64, 64}, Tags{tag_count - 8, 8}}) {
    ASSERT_LT(tags.offset(), table_alignment);
    EXPECT_EQ(Tags::at(tags.offset()).of_grid(53), tags.first + 53 % tags.count);
  }
}

}  // namespace
}  // namespace overlab::exact
