#include "app/staff/sheet/names.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <set>

#include "app/staff/sheet/table.h"
#include "base/text.h"

namespace overlab::sheet {
namespace {

/// The plain letter for each code point from `first` on.
struct Accented {
  char32_t first;
  std::string_view plain;
};

constexpr std::array accented{
    Accented{0xC0,
             "aaaaaaaceeeeiiiidnooooo-ouuuuytsaaaaaaaceeeeiiiidnooooo-ouuuuyty"
             "aaaaaaccccccccddddeeeeeeeeeegggggggghhhhiiiiiiiiiiiijjkkklllllll"
             "lllnnnnnnnnnoooooooorrrrrrssssssssttttttuuuuuuuuuuuuwwyyyzzzzzzs"},
    Accented{0x1A0, "oo"}, Accented{0x1AF, "uu"}, Accented{0x218, "sstt"},
    Accented{0x1EA0,
             "aaaaaaaaaaaaaaaaaaaaaaaaeeeeeeeeeeeeeeeeiiiioooooooooooooooooooo"
             "oooouuuuuuuuuuuuuuyyyyyyyy"}};

/// An accent that stands alone, or a typographer's apostrophe, dash or space.
bool is_a_mark(char32_t c) {
  return (c >= 0xA0 && c < 0xC0) || (c >= 0x2B9 && c < 0x370) || (c >= 0x2000 && c < 0x2070);
}

std::string folded(char32_t c, std::string_view bytes) {
  for (const auto& [first, plain] : accented) {
    if (c >= first && c - first < plain.size()) return {plain[c - first]};
  }
  if (is_a_mark(c)) return "";
  const bool greek_or_cyrillic = (c >= 0x391 && c <= 0x3A9) || (c >= 0x400 && c < 0x430);
  if (!greek_or_cyrillic) return std::string(bytes);
  const char32_t lower = c + (c >= 0x400 && c < 0x410 ? 0x50 : 0x20);
  return {static_cast<char>(0xC0 | lower >> 6), static_cast<char>(0x80 | (lower & 0x3F))};
}

std::set<std::string> word_keys(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::ispunct(c) != 0 && c != '\''; }, ' ');
  std::set<std::string> keys;
  for (const std::string& word : split(name, ' ')) keys.insert(name_key(word));
  keys.erase("");
  return keys;
}

}  // namespace

std::string name_key(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    const auto lead = static_cast<unsigned char>(name[0]);
    const int ones = std::countl_one(lead);
    const std::string_view bytes = name.substr(0, std::max(ones, 1));
    char32_t c = lead & (0x7F >> ones);
    for (char byte : bytes.substr(1)) c = c << 6 | (byte & 0x3F);
    plain += folded(c, bytes);
    name.remove_prefix(bytes.size());
  }
  return squash(plain);
}

std::vector<std::string> spellings(const std::string& name) {
  std::vector<std::string> keys;
  for (std::size_t at = 0; at != name.npos; at = name.find_first_of(" ,", at + 1)) {
    keys.push_back(name_key(name.substr(at) + name.substr(0, at)));
  }
  std::erase(keys, "");
  return keys;
}

bool names_agree(const std::string& one, const std::string& other) {
  const auto has_part_of = [](const std::string& whole, const std::string& name) {
    return std::ranges::any_of(split(name, ' '), [key = name_key(whole)](const std::string& word) {
      const std::string part = name_key(word);
      return part.size() > 1 && contains(key, part);
    });
  };
  return one.empty() || other.empty() || has_part_of(one, other) || has_part_of(other, one);
}

bool is_same_name(const std::string& one, const std::string& other) {
  if (std::ranges::count(spellings(one), name_key(other)) > 0) return true;
  const std::set<std::string> a = word_keys(one);
  const std::set<std::string> b = word_keys(other);
  return std::min(a.size(), b.size()) > 1 &&
         (std::ranges::includes(a, b) || std::ranges::includes(b, a));
}

bool has_all_of(const std::string& text, const std::string& name) {
  return std::ranges::all_of(word_keys(name), [key = name_key(text)](const std::string& word) {
    return word.size() == 1 || contains(key, word);
  });
}

}  // namespace overlab::sheet
