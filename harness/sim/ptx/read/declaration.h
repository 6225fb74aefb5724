#pragma once

#include <string_view>
#include <vector>

#include "sim/ptx/read/tokens.h"

namespace overlab::ptx {

/// A variable or a parameter, as in `.align 4 .b8 table[16]`.
struct Declaration {
  std::string_view name;
  Type type;
  /// 0 for an array with no size.
  u64 size = 0;
  u32 alignment = 1;
  bool managed = false;
};

/// Reads what follows the state space.
Declaration read_declaration(Tokens& tokens);

/// The first value of a variable. What `bytes` does not cover is zero.
struct Initialiser {
  /// `size` bytes of the address of `symbol`, plus `addend`, from its byte `first_byte` up.
  struct Address {
    u64 offset = 0;
    u32 size = 0;
    u32 first_byte = 0;
    std::string_view symbol;
    u64 addend = 0;
  };

  std::vector<u8> bytes;
  std::vector<Address> addresses;
};

/// Reads what follows the `=`, up to the `;`.
Initialiser read_initialiser(Tokens& tokens, Type type);

}  // namespace overlab::ptx
