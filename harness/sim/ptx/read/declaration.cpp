#include "sim/ptx/read/declaration.h"

#include <algorithm>

#include "base/error.h"

namespace overlab::ptx {
namespace {

constexpr u64 largest_variable = u64{1} << 40;

/// `table`, `generic(table)` or either with `+8`.
void read_symbol_address(Tokens& tokens, Initialiser::Address& address) {
  address.symbol = tokens.name();
  if (address.symbol == "generic" && tokens.accept("(")) {
    address.symbol = tokens.name();
    tokens.expect(")");
  }
  if (tokens.accept("+") || tokens.peek() == "-") address.addend = tokens.number();
}

}  // namespace

Declaration read_declaration(Tokens& tokens) {
  Declaration declared;
  std::optional<Type> type;
  u64 elements = 1;
  bool of_pointee = false;
  while (tokens.peek().starts_with('.')) {
    const std::string_view word = tokens.take();
    if (word == ".align") {
      const u32 alignment = tokens.count(1 << 20);
      if (!of_pointee) declared.alignment = std::max(alignment, 1U);
    } else if (word == ".attribute") {
      tokens.expect("(");
      declared.managed = tokens.peek() == ".managed";
      tokens.skip_past(")");
    } else if (word == ".ptr") {
      of_pointee = true;
    } else if (word == ".v2" || word == ".v4") {
      elements = word[2] - '0';
    } else if (!of_pointee) {
      type = type_named(word.substr(1));
    }
  }
  if (!type) tokens.unexpected();
  declared.type = *type;
  declared.size = elements * type->bytes();
  declared.alignment = std::max<u32>(declared.alignment, declared.size);
  declared.name = tokens.name();
  while (tokens.accept("[")) {
    const u64 most = largest_variable / std::max<u64>(declared.size, 1);
    declared.size *= tokens.peek() == "]" ? 0 : tokens.count(most);
    tokens.expect("]");
  }
  return declared;
}

Initialiser read_initialiser(Tokens& tokens, Type type) {
  Initialiser value;
  while (tokens.peek() != ";") {
    if (tokens.accept("{") || tokens.accept("}") || tokens.accept(",")) continue;
    Initialiser::Address address = {.offset = value.bytes.size(), .size = type.bytes()};
    u64 bits = 0;
    if (tokens.at_name()) {
      read_symbol_address(tokens, address);
    } else {
      bits = tokens.number(type);
    }
    // A pointer in a packed struct comes a byte at a time, as in `0xFF00(table)`.
    if (tokens.accept("(")) {
      if (bits == 0) tokens.unexpected();
      address.first_byte = std::countr_zero(bits) / 8;
      read_symbol_address(tokens, address);
      tokens.expect(")");
      bits = 0;
    }
    if (!address.symbol.empty()) value.addresses.push_back(address);
    for (u32 byte = 0; byte < type.bytes(); ++byte) value.bytes.push_back(bits >> 8 * byte);
  }
  return value;
}

}  // namespace overlab::ptx
