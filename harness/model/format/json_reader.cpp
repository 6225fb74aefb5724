#include "model/format/json_reader.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/json_value.h"
#include "base/text.h"

namespace overlab {
namespace {

bool in_literal(char c) {
  const char lower = static_cast<char>(c | 0x20);
  return (c >= '0' && c <= '9') || (lower >= 'a' && lower <= 'z') || c == '-' || c == '+' ||
         c == '.';
}

}  // namespace

JsonReader::JsonReader(Input& input, bool stray_commas)
    : input_(input), stray_commas_(stray_commas) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (input.peek().starts_with(byte_order_mark)) input.take(byte_order_mark.size());
}

bool JsonReader::skip_space() {
  std::size_t count = 0;
  for (const char c : input_.peek()) {
    if (c != ' ' && c != '\n' && c != '\r' && c != '\t') break;
    ++count;
  }
  input_.take(count);
  return count > 0;
}

std::string_view JsonReader::string() {
  if (peek() != '"') fail("expected text in quotes");
  const std::string_view bytes = input_.peek();
  for (std::size_t end = 1; end < bytes.size(); ++end) {
    if (bytes[end] == '\\' || static_cast<unsigned char>(bytes[end]) < ' ') break;
    if (bytes[end] == '"') {  // nothing to unescape, so nothing to copy
      input_.take(end + 1);
      return bytes.substr(1, end - 1);
    }
  }
  return escaped_string();
}

std::string_view JsonReader::escaped_string() {
  text_ = '"';
  input_.take(1);
  for (bool escaped = false, closed = false; !closed; input_.take(1)) {
    if (input_.peek().empty()) fail("expected a quote");
    const char next = input_.peek()[0];
    // PyTorch leaves control characters unescaped in names.
    text_ += static_cast<unsigned char>(next) < ' ' ? ' ' : next;
    closed = next == '"' && !escaped;
    escaped = next == '\\' && !escaped;
  }
  try {
    text_ = json::Value::parse(text_, "").string();
  } catch (const InputError&) {
    fail("an invalid escape in text");
  }
  return text_;
}

std::string_view JsonReader::literal() {
  if (!in_literal(peek())) fail("expected a number");
  text_.clear();
  for (std::string_view bytes; !(bytes = input_.peek()).empty();) {
    std::size_t end = 0;
    while (end < bytes.size() && in_literal(bytes[end])) ++end;
    input_.take(end);
    if (end < bytes.size() && text_.empty()) return bytes.substr(0, end);
    text_ += bytes.substr(0, end);
    if (end < bytes.size()) break;
  }
  return text_;
}

template <class Number>
Number JsonReader::whole_number() {
  const std::optional<Number> number = to_number<Number>(literal());
  if (!number) fail("expected a whole number in range");
  return *number;
}

std::int64_t JsonReader::integer() { return whole_number<std::int64_t>(); }

std::uint64_t JsonReader::natural() { return whole_number<std::uint64_t>(); }

void JsonReader::expect_end() {
  peek();
  if (!input_.peek().empty()) fail("more follows the end of the document");
}

void JsonReader::fail(std::string_view what) {
  if (input_.peek().empty()) {
    throw InputError(fmt::format("{} is cut off: its JSON stops after {}; copy or record it again",
                                 input_.origin(), count_of(input_.position(), "byte")));
  }
  throw InputError(
      fmt::format("{} is damaged at byte {}: {}", input_.origin(), input_.position(), what));
}

}  // namespace overlab
