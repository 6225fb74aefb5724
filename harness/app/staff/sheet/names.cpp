#include "app/staff/sheet/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <memory>
#include <set>
#include <utility>

#include "base/encoding.h"
#include "base/spelling.h"
#include "base/text.h"

namespace overlab::sheet {
namespace {

/// An accent, or a typographer's apostrophe, dash or space. The marks of other scripts tell names
/// apart, so they stay.
bool is_ornament(Character c) {
  const char category = utf8proc_category_string(static_cast<utf8proc_int32_t>(c.code))[0];
  return category == 'P' || category == 'Z' || c.within(0x2B9, 0x36F);
}

std::set<std::string> word_keys(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::ispunct(c) != 0 && c != '\''; }, ' ');
  std::set<std::string> keys;
  for (const std::string& word : split(name, ' ')) keys.insert(name_key(word));
  keys.erase("");
  return keys;
}

/// The byte after an unread one may be the rest of the same character, so it says nothing either.
bool may_read_as(const std::string& unread, const std::string& name) {
  std::string readable;
  bool after_unread = false;
  each_character(unread, [&](Character c) {
    const bool was_after_unread = std::exchange(after_unread, unread_byte(c).has_value());
    readable += after_unread || was_after_unread ? " " : c.bytes;
  });
  const auto is_long = [](const std::string& word) { return word.size() > 1; };
  if (std::ranges::any_of(word_keys(readable), is_long)) return has_all_of(name, readable);
  return std::ranges::any_of(name, [](unsigned char c) { return c >= 0x80; });
}

}  // namespace

std::string name_key(std::string_view name) {
  // Unicode does not take these letters apart.
  constexpr std::u32string_view whole = U"æðøþđħıłŋœŧ";
  constexpr std::string_view plain = "adotdhilnot";
  std::string text = valid_utf8(name);
  std::erase(text, '\0');
  using Owned = std::unique_ptr<utf8proc_uint8_t, void (*)(void*)>;
  const Owned folded(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  const Owned apart(utf8proc_NFD(folded.get()), std::free);
  std::string key;
  each_character(reinterpret_cast<const char*>(apart.get()), [&](Character c) {
    const std::size_t at = whole.find(c.code);
    if (!is_ornament(c)) key += at == whole.npos ? c.bytes : plain.substr(at, 1);
  });
  return squash(key);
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
  if (has_unread(one) || has_unread(other)) return true;
  return one.empty() || other.empty() || has_part_of(one, other) || has_part_of(other, one);
}

bool is_same_name(const std::string& one, const std::string& other) {
  if (std::ranges::count(spellings(one), name_key(other)) > 0) return true;
  const std::set<std::string> a = word_keys(one);
  const std::set<std::string> b = word_keys(other);
  return std::min(a.size(), b.size()) > 1 &&
         (std::ranges::includes(a, b) || std::ranges::includes(b, a));
}

bool may_be_same_unread(const std::string& one, const std::string& other) {
  if (one.empty() || other.empty()) return false;
  return (has_unread(one) && may_read_as(one, other)) ||
         (has_unread(other) && may_read_as(other, one));
}

bool has_all_of(const std::string& text, const std::string& name) {
  return std::ranges::all_of(word_keys(name), [key = name_key(text)](const std::string& word) {
    return word.size() == 1 || contains(key, word);
  });
}

}  // namespace overlab::sheet
