#pragma once

#include <string_view>

#include "sim/ptx/read/types.h"

namespace overlab::ptx {

/// Splits PTX into words, quoted strings and single marks. `ld.global.f32` and `%tid.x` are one
/// word each, but `.reg.b32` is two. Whatever finds something unexpected throws InputError.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  bool at_end() const { return next_.empty(); }
  /// Empty at the end.
  std::string_view peek() const { return next_; }
  std::string_view take();
  /// Takes the next token if it is this one.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void skip_past(std::string_view token);

  bool at_number() const { return !at_end() && next_[0] >= '0' && next_[0] <= '9'; }
  bool at_name() const;
  std::string_view name();
  /// A literal, with its minus sign if it has one.
  u64 number(Type type = b64_type);
  /// A number of at most `most`.
  u64 count(u64 most);

  [[noreturn]] void unexpected() const;

 private:
  void advance();
  void skip_blanks();
  std::size_t word_size() const;

  std::string_view rest_;
  std::string_view next_;
};

}  // namespace overlab::ptx
