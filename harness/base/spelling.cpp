#include "base/spelling.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace overlab {
namespace {

/// Removes what the two have in common at both ends.
void keep_the_difference(std::string& a, std::string& b) {
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.pop_back();
    b.pop_back();
  }
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  a.erase(a.begin(), in_a);
  b.erase(b.begin(), in_b);
}

}  // namespace

std::string narrow(std::string_view text) {
  std::string ascii;
  each_character(text, [&](Character c) {
    if (c.within(U'\uFF01', U'\uFF5E')) {
      ascii += static_cast<char>(c.code - U'\uFF01' + '!');
    } else {
      ascii += c.code == U'\u00A0' || c.code == U'\u3000' ? " " : c.bytes;
    }
  });
  return ascii;
}

std::string squash(std::string_view text) {
  std::string word = to_lower(narrow(text));
  std::erase_if(word, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return word;
}

bool is_slip_for(std::string_view typed, std::string_view name) {
  constexpr std::size_t shortest_name = 4;
  std::string a = squash(typed);
  std::string b = squash(name);
  if (a == b) return !a.empty();
  if (b.size() < shortest_name) return false;
  keep_the_difference(a, b);
  if ((a + b).find_first_of("0123456789") != std::string::npos) return false;
  const bool swapped = a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0];
  return swapped || (a.size() <= 1 && b.size() <= 1);
}

bool mentions(std::string_view text, std::string_view name) {
  return is_slip_for(text, name) || contains(squash(text), squash(name));
}

}  // namespace overlab
