#include "base/text.h"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <numeric>

namespace overlab {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (true) {
    const std::size_t end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string replace_all(std::string_view text, std::string_view part,
                        std::string_view replacement) {
  std::string replaced;
  for (std::size_t at; (at = text.find(part)) != text.npos; text.remove_prefix(at + part.size()))
    replaced.append(text.substr(0, at)).append(replacement);
  return replaced.append(text);
}

std::string shell_word(const std::string& word) {
  const bool plain = word.find_first_of(" \t\n\"'`$&|;<>()[]{}*?!#~\\") == word.npos;
  return plain && !word.empty() ? word : '\'' + replace_all(word, "'", "'\\''") + '\'';
}

std::string count_of(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string lower = to_lower(word);
  const auto distance = [&](const std::string& candidate) -> std::size_t {
    // A part of a long name means that name, though a short one is fewer edits away.
    if (lower.size() >= 3 && contains(candidate, lower)) return 1;
    return 2 * edit_distance(lower, to_lower(candidate));
  };
  const auto best = std::ranges::min_element(candidates, {}, distance);
  return best == candidates.end() ? "" : *best;
}

bool resembles(std::string_view word, std::string_view name) {
  for (std::size_t at = 0; at + 3 <= word.size(); ++at) {
    if (name.find(word.substr(at, 3)) != name.npos) return true;
  }
  return std::ranges::is_permutation(word, name) || edit_distance(word, name) < 2;
}

// RapidJSON's decoder is all in its headers, so a runner loads no library for it.
Character first_character(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  unsigned code = 0;
  if (!rapidjson::UTF8<>::Decode(stream, &code)) return {U'\uFFFD', text.substr(0, 1)};
  return {code, text.substr(0, stream.Tell())};
}

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  each_character(bytes, [&](Character c) { text += c.code == U'\uFFFD' ? "\uFFFD" : c.bytes; });
  return text;
}

}  // namespace overlab
