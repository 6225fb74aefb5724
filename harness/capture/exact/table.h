#pragma once

#include <cstdint>

// How a launch's bytes get from the GPU to the host. nvcc and the host's compiler both read this.
//
// Each launch has a tag. While it runs, patches in its code mark the bytes that it touches in a
// hash table on the device: one entry for each tag, kind of access and page, with a bit for each
// byte. A kernel of ours follows it on its stream, sends the tag's entries to a ring in the host's
// memory, and frees them. So no launch waits for another, and none costs more for memory that it
// does not touch.
namespace overlab::exact {

using Word = unsigned long long;  // as CUDA's atomics spell it
using Tag = std::uint32_t;        ///< 0 is no launch's

inline constexpr unsigned tag_bits = 22;
inline constexpr Tag tag_count = Tag{1} << tag_bits;
inline constexpr unsigned page_size = 16 << 10;
inline constexpr unsigned page_words = page_size / 64;

/// The same numbers as AccessKind's.
enum class Touch : unsigned { read, write, atomic };

/// Names an entry of the table. 0 is a free one.
struct Key {
  Word bits = 0;

  static constexpr Key of(Word address, Tag tag, Touch touch) {
    return {(address / page_size << tag_bits | tag) << 2 | static_cast<unsigned>(touch)};
  }
  constexpr Word address() const { return (bits >> 2 >> tag_bits) * page_size; }
  constexpr Tag tag() const { return (bits >> 2) % tag_count; }
  constexpr Touch touch() const { return static_cast<Touch>(bits % 4); }
};

struct LaunchState {
  bool began;  ///< so its code was patched, and was given its tag
  bool overflowed;
};

/// The tags of a launch, or of a graph launch's kernels. Their number is a power of two, and the
/// first is a multiple of it. CUDA gives all the kernels of a graph one value for their patches, so
/// each finds its own tag by the number that CUDA has given its grid.
struct Tags {
  Tag first = 0;
  Tag count = 0;

  constexpr Tag of_grid(Word grid) const { return first + (grid & (count - 1)); }

  /// The patches' value is the table's address plus this. Its lowest bit that is set gives `count`.
  constexpr Word offset() const { return 2 * Word{first} + count; }
  static constexpr Tags at(Word offset) {
    const auto count = static_cast<Tag>(offset & -offset);
    return {static_cast<Tag>((offset - count) / 2), count};
  }
};

/// It is followed by the keys of its entries, and then by their bitmaps. A patch is given only one
/// address, and finds the table by its alignment.
struct Table {
  LaunchState launches[tag_count];
  /// For each collecting kernel that can be running at once.
  unsigned finished_blocks[4096];
  Word ring_reserved;
  unsigned entries;
};
inline constexpr Word table_alignment = 2 * Word{tag_count};

/// A message in the ring is a word with its type and the number of the collection that sent it,
/// then a key, then what the type says.
enum class Message : unsigned {
  nothing,
  run,     ///< a word with the page's first touched byte, and the one after its last
  bitmap,  ///< page_words words
  whole,   ///< the table held all that the key's launch touched
  end,     ///< the collection's last
};

constexpr unsigned words_in(Message message) {
  if (message == Message::bitmap) return 2 + page_words;
  return message == Message::run ? 3 : 2;
}

constexpr Word pair_of(unsigned low, unsigned high) { return Word{high} << 32 | low; }

/// The device writes a message's first word last. The host clears what it has read.
struct Ring {
  static constexpr Word size = Word{1} << 19;

  Word words[size];
  Word consumed;
};

}  // namespace overlab::exact
