#include "model/format/input.h"

#include <gtest/gtest.h>

#include <random>

#include "base/error.h"

namespace overlab {
namespace {

class GzipInput : public testing::Test {
 protected:
  std::string packed(std::string_view text) const {
    write_file_by_suffix(path_, text);
    return read_file(path_);
  }

  /// The same, brought to `size` bytes by a comment in its header.
  std::string packed(std::string_view text, std::size_t size) const {
    constexpr std::size_t flags = 3;
    constexpr std::size_t header_size = 10;
    constexpr char has_comment = 16;
    std::string bytes = packed(text);
    bytes[flags] = has_comment;
    return bytes.insert(header_size, std::string(size - bytes.size() - 1, 'c') + '\0');
  }

  /// What a file of `bytes` holds, or why it is refused.
  std::string read(std::string_view bytes) const {
    write_file(path_, bytes);
    try {
      Input input(path_);
      std::string text;
      for (std::string_view next; !(next = input.peek(9)).empty();) {
        // Leaving a few bytes unread makes the next block join them.
        if (next.size() > 9) next.remove_suffix(5);
        text += next;
        input.take(next.size());
      }
      return text;
    } catch (const InputError& error) {
      return std::string(error.what()).substr(path_.string().size());
    }
  }

 private:
  TempDir folder_;
  fs::path path_ = folder_.path() / "file.gz";
};

TEST_F(GzipInput, AWholeFileIsReadWhereverItEndsInABuffer) {
  for (std::size_t edge = 1 << 12; edge <= 1 << 18; edge *= 2) {
    for (std::size_t size = edge - 2; size <= edge + 2; ++size) {
      const std::string first = packed("one", size);
      ASSERT_EQ(first.size(), size);
      EXPECT_EQ(read(first), "one") << size;
      EXPECT_EQ(read(first + packed("") + packed("two")), "onetwo") << size;
      EXPECT_EQ(read(first + std::string(512, '\0')), "one") << size;
    }
  }
}

TEST_F(GzipInput, TextOfAnyLengthComesBackPackedOrPlain) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (const std::size_t size : {0, 1, 1 << 16, (1 << 18) - 1, 1 << 18, (1 << 18) + 1, 1 << 20}) {
    std::string text(size, '\0');
    for (char& letter : text) letter = static_cast<char>('a' + random() % 26);
    EXPECT_TRUE(read(text) == text) << size;
    EXPECT_TRUE(read(packed(text)) == text) << size;
  }
}

TEST_F(GzipInput, EveryPrefixIsCutOff) {
  const std::string message = " is cut off: its gzip data ends early; copy or record it again";
  const std::string bytes = packed("some text, some text");
  // zlib 1.3.2 takes a file of under four bytes for plain text.
  for (std::size_t size = 4; size < bytes.size(); ++size) {
    EXPECT_EQ(read(bytes.substr(0, size)), message) << size;
    EXPECT_EQ(read(bytes + bytes.substr(0, size)), message) << size;
  }
  EXPECT_EQ(read(packed("one", (1 << 16) + 2).substr(0, (1 << 16) + 1)), message);
}

TEST_F(GzipInput, AWrongChecksumIsDamage) {
  std::string bytes = packed("some text");
  bytes[bytes.size() - 8] ^= 1;
  EXPECT_EQ(read(bytes), " is damaged: its gzip data does not unpack; copy or record it again");
}

}  // namespace
}  // namespace overlab
