#pragma once

#include <charconv>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace overlab {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view part, std::string_view replacement);

/// Joins `text_of` each item; it may be a pointer to a member.
std::string join(const auto& items, std::string_view separator, auto text_of) {
  std::vector<std::string> parts;
  for (const auto& item : items) parts.emplace_back(std::invoke(text_of, item));
  return join(parts, separator);
}

/// The word as it must be typed in a shell: in quotes, if it needs them.
std::string shell_word(const std::string& word);

inline bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

/// The number that is the whole of `text`.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// "1 stream", "8 streams".
std::string count_of(std::size_t count, std::string_view noun);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

/// The candidate that a mistyped word is closest to; empty when there are no candidates.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);
/// Whether one could be a slip of the hand for the other: it is one edit away, has the same
/// letters, or has three of them in a row.
bool resembles(std::string_view word, std::string_view name);

struct Character {
  char32_t code;
  std::string_view bytes;

  bool within(char32_t first, char32_t last) const { return first <= code && code <= last; }
};

/// Of text that is not empty. A byte that starts no valid UTF-8 sequence reads as U+FFFD.
Character first_character(std::string_view text);

void each_character(std::string_view text, auto visit) {
  while (!text.empty()) {
    const Character character = first_character(text);
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
}

/// Replaces every byte that is not part of a valid UTF-8 sequence with U+FFFD.
std::string valid_utf8(std::string_view bytes);

}  // namespace overlab
