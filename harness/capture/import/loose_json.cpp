#include "capture/import/loose_json.h"

namespace overlab::import {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// Text that is longer than this has to be valid.
constexpr std::size_t longest_loose_text = 1 << 14;

/// Whether the quote at `at` is followed by what can follow a value or a key.
bool closes(std::string_view bytes, std::size_t at) {
  while (++at < bytes.size()) {
    const char next = bytes[at];
    if (static_cast<unsigned char>(next) <= ' ') continue;
    return next == ',' || next == ':' || next == '}' || next == ']';
  }
  return true;
}

/// `rest` follows a backslash.
bool is_escape(std::string_view rest) {
  if (!rest.starts_with('u')) return rest.find_first_of("\"\\/bfnrt") == 0;
  return rest.substr(0, 5).find_first_not_of("0123456789abcdefABCDEF", 1) == npos;
}

/// Where text ends whose first quote, at `first`, is not its last. An event's name can look like
/// JSON itself, but PyTorch follows it with the pid, on the same line.
std::size_t last_quote(std::string_view bytes, std::size_t first) {
  const std::string_view line = bytes.substr(0, bytes.find('\n', first));
  if (const std::size_t at = line.find(R"(", "pid")", first); at != npos) return at;
  for (std::size_t at = first; (at = line.find('"', at + 1)) != npos;) {
    if (closes(bytes, at)) return at;
  }
  return first;
}

}  // namespace

std::string_view LooseJson::text() {
  const std::string_view bytes = input_.peek(longest_loose_text);
  bool plain = true;
  bool valid = true;
  std::size_t end = 1;
  for (; end < bytes.size() && bytes[end] != '"'; ++end) {
    if (bytes[end] != '\\') continue;
    plain = false;
    valid = is_escape(bytes.substr(++end, 5)) && valid;
  }
  if (end >= bytes.size()) return string();
  if (!closes(bytes, end)) {
    end = last_quote(bytes, end);
  } else if (!plain && valid) {
    return string();
  }
  input_.take(end + 1);
  return bytes.substr(1, end - 1);
}

std::string_view LooseJson::scalar() {
  const char next = peek();
  if (next == '"') return text();
  if (next != '{' && next != '[' && next != ',' && next != '}') return literal();
  skip();
  return {};
}

void LooseJson::skip() {
  JsonReader::skip([this] { text(); });
}

}  // namespace overlab::import
