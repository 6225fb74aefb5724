#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "model/format/input.h"

namespace overlab {

/// Walks a JSON document of any size in constant memory. RapidJSON 1.1 can only push a whole
/// value at a handler, so this steps over the brackets and hands it the values between them.
///
/// Every failure is an InputError that says whether the text is cut off or damaged, and where.
/// Text that a call returns is valid until the next call.
class JsonReader {
 public:
  explicit JsonReader(Input& input);
  ~JsonReader();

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
  void skip();
  void expect_end();

  [[noreturn]] void fail(std::string_view what);

 private:
  struct Parser;

  void sequence(char open, char close, auto&& read_one) {
    expect(open);
    if (accept(close)) return;
    do {
      read_one();
    } while (accept(','));
    expect(close);
  }

  bool skip_space();
  template <class Number>
  Number whole_number();

  Input& input_;
  std::unique_ptr<Parser> parser_;
  std::string text_;
};

}  // namespace overlab
