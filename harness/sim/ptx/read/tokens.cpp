#include "sim/ptx/read/tokens.h"

#include <algorithm>
#include <string>

#include "base/error.h"

namespace overlab::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}

}  // namespace

void Tokens::skip_blanks() {
  while (!rest_.empty()) {
    if (static_cast<unsigned char>(rest_[0]) <= ' ') {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("//")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      rest_.remove_prefix(std::min(rest_.find("*/", 2), rest_.size() - 2) + 2);
    } else {
      return;
    }
  }
}

std::size_t Tokens::word_size() const {
  const bool directive = rest_[0] == '.';
  std::size_t size = 1;
  while (size < rest_.size()) {
    const char c = rest_[size];
    const bool exponent_sign = (c == '-' || c == '+') && is_digit(rest_[0]) &&
                               (rest_[size - 1] | 0x20) == 'e' &&
                               rest_.substr(0, size).find('.') != rest_.npos;
    if (starts_name(c) || is_digit(c) || (c == '.' && !directive) || exponent_sign) {
      ++size;
    } else if (rest_.substr(size).starts_with("::")) {
      size += 2;
    } else {
      break;
    }
  }
  return size;
}

void Tokens::advance() {
  skip_blanks();
  std::size_t size = 1;
  if (rest_.empty()) {
    size = 0;
  } else if (rest_[0] == '"') {
    while (size < rest_.size() && rest_[size] != '"') size += rest_[size] == '\\' ? 2 : 1;
    size = std::min(size + 1, rest_.size());
  } else if (starts_name(rest_[0]) || is_digit(rest_[0]) || rest_[0] == '.') {
    size = word_size();
  }
  next_ = rest_.substr(0, size);
  rest_.remove_prefix(size);
}

std::string_view Tokens::take() {
  if (at_end()) unexpected();
  const std::string_view token = next_;
  advance();
  return token;
}

bool Tokens::accept(std::string_view token) {
  if (next_ != token) return false;
  advance();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) unexpected();
}

void Tokens::skip_past(std::string_view token) {
  while (take() != token) {
  }
}

bool Tokens::at_name() const { return !at_end() && starts_name(next_[0]); }

std::string_view Tokens::name() {
  if (!at_name()) unexpected();
  return take();
}

u64 Tokens::number(Type type) {
  const bool minus = accept("-");
  if (!at_number()) unexpected();
  return literal_bits(take(), minus, type);
}

u64 Tokens::count(u64 most) {
  const u64 value = number();
  if (value > most) {
    throw InputError("PTX has " + std::to_string(value) + " where the most is " +
                     std::to_string(most));
  }
  return value;
}

void Tokens::unexpected() const {
  if (at_end()) throw InputError("PTX ends early");
  throw InputError("PTX has an unexpected '" + std::string(next_.substr(0, 40)) + "'");
}

}  // namespace overlab::ptx
