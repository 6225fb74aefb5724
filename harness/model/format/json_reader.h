#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/format/input.h"

namespace overlab {

/// Walks a JSON document of any size in constant memory, at the caller's pace. No library does
/// that: RapidJSON and nlohmann push a whole document at a handler, and simdjson wants all of its
/// text in memory. Nor does any read PyTorch's files, which `LooseJson` does with this.
///
/// Every failure is an InputError that says whether the text is cut off or damaged, and where.
/// Text that a call returns is valid until the next call.
class JsonReader {
 public:
  /// With `stray_commas`, a list or an object may have commas to spare.
  explicit JsonReader(Input& input, bool stray_commas = false);

  /// The first character of what comes next, or 0 at the end.
  char peek() {
    while (true) {
      const std::string_view bytes = input_.peek();
      if (bytes.empty()) return 0;
      if (static_cast<unsigned char>(bytes[0]) > ' ' || !skip_space()) return bytes[0];
    }
  }

  /// Takes the character if it comes next.
  bool accept(char mark) {
    if (peek() != mark) return false;
    input_.take(1);
    return true;
  }

  void expect(char mark) {
    if (!accept(mark)) fail(std::string("expected '") + mark + "'");
  }

  /// Calls `read_item()`, which must read or skip one value, for each item of an array.
  void items(auto&& read_item) { sequence('[', ']', read_item); }

  /// The same for an object: `read_member(key)`.
  void members(auto&& read_member) {
    std::string key;
    sequence('{', '}', [&] {
      key = string();
      expect(':');
      read_member(std::string_view(key));
    });
  }

  std::string_view string();
  /// A number, true, false or null as it is spelled, so that no digit is lost to a double.
  std::string_view literal();
  std::int64_t integer();
  std::uint64_t natural();
  void expect_end();

  /// Steps over a value by its brackets. `skip_text()` must take the text in quotes that is next.
  void skip(auto&& skip_text) {
    for (std::size_t depth = 0;;) {
      const char next = peek();
      if (next == 0) fail("expected a value");
      const bool closing = next == '}' || next == ']';
      if (depth == 0 && (closing || next == ',')) return;
      if (next == '"') {
        skip_text();
      } else {
        input_.take(1);
        if (next == '{' || next == '[') ++depth;
        if (!closing) continue;
        --depth;
      }
      if (depth == 0) return;
    }
  }
  void skip() {
    skip([this] { string(); });
  }

  [[noreturn]] void fail(std::string_view what);

 private:
  void sequence(char open, char close, auto&& read_one) {
    expect(open);
    if (accept(close)) return;
    do {
      if (!stray_commas_ || (peek() != ',' && peek() != close)) read_one();
    } while (accept(','));
    expect(close);
  }

  bool skip_space();
  std::string_view escaped_string();
  template <class Number>
  Number whole_number();

  Input& input_;
  bool stray_commas_;
  std::string text_;
};

}  // namespace overlab
