#include "model/format/json_reader.h"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace overlab {
namespace {

/// An Input as a RapidJSON stream. Control characters read as spaces, because PyTorch leaves
/// them unescaped in names.
struct Bytes {
  using Ch = char;

  char Peek() const {
    const std::string_view bytes = input.peek();
    if (bytes.empty()) return 0;
    return static_cast<unsigned char>(bytes[0]) < ' ' ? ' ' : bytes[0];
  }
  char Take() {
    const char next = Peek();
    if (next != 0) input.take(1);
    return next;
  }
  std::size_t Tell() const { return input.position(); }

  // The concept demands these; only parsing in place calls them.
  char* PutBegin() { return nullptr; }
  void Put(char) {}
  std::size_t PutEnd(char*) { return 0; }

  Input& input;
};

struct KeepString : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, KeepString> {
  explicit KeepString(std::string& target) : text(target) {}

  bool String(const char* data, rapidjson::SizeType size, bool) {
    text.assign(data, size);
    return true;
  }

  std::string& text;
};

bool in_literal(char c) {
  const char lower = static_cast<char>(c | 0x20);
  return (c >= '0' && c <= '9') || (lower >= 'a' && lower <= 'z') || c == '-' || c == '+' ||
         c == '.';
}

}  // namespace

struct JsonReader::Parser {
  /// Iterative, so that deep nesting cannot overflow the stack.
  void parse_value(JsonReader& owner, auto handler) {
    constexpr unsigned flags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseIterativeFlag |
                               rapidjson::kParseNanAndInfFlag;
    Bytes bytes{owner.input_};
    if (reader.Parse<flags>(bytes, handler)) return;
    std::string what = to_lower(rapidjson::GetParseError_En(reader.GetParseErrorCode()));
    what.pop_back();  // the full stop
    owner.fail(what);
  }

  rapidjson::Reader reader;
};

JsonReader::JsonReader(Input& input) : input_(input), parser_(std::make_unique<Parser>()) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (input.peek().starts_with(byte_order_mark)) input.take(byte_order_mark.size());
}

JsonReader::~JsonReader() = default;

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
  parser_->parse_value(*this, KeepString(text_));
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
  Number number = 0;
  const std::string_view text = literal();
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail("expected a whole number in range");
  }
  return number;
}

std::int64_t JsonReader::integer() { return whole_number<std::int64_t>(); }

std::uint64_t JsonReader::natural() { return whole_number<std::uint64_t>(); }

void JsonReader::skip() {
  const char next = peek();
  if (next == '{' || next == '[') {
    parser_->parse_value(*this, rapidjson::BaseReaderHandler<>());
  } else if (next == '"') {
    string();
  } else {
    literal();
  }
}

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
