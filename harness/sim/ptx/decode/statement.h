#pragma once

#include <string_view>
#include <vector>

#include "sim/ptx/read/tokens.h"

namespace overlab::ptx {

struct Argument {
  enum Kind : u8 {
    name,
    number,
    /// `{a, b}`, or a call's `(a, b)`.
    list,
    /// `[a + 4]`, or a texture's `[a, {x, y}]`.
    address,
    /// `a|b`.
    pair,
  };

  Kind kind = name;
  std::string_view text;
  /// `!p` or `-1`.
  bool negated = false;
  /// `a + 4`.
  u64 offset = 0;
  std::vector<Argument> parts;
};

/// An instruction as it is written.
struct Statement {
  /// With its modifiers: "ld.global.f32".
  std::string_view opcode;
  /// Without them: "ld".
  std::string_view name;
  std::vector<std::string_view> modifiers;
  std::vector<Argument> arguments;
};

/// Reads what follows the opcode, and the `;`.
Statement read_statement(std::string_view opcode, Tokens& tokens);

}  // namespace overlab::ptx
