#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/ptx/decode/function.h"

namespace overlab::ptx {

/// What a name inside a function stands for.
struct Name {
  enum Kind : u8 { reg, stack, kernel_parameter, label, label_table };

  Kind kind = reg;
  Type type;
  /// A register's, from its first use on.
  Value value;
  Slot slot;
  /// The segment that a label starts.
  u32 segment = 0;
  std::vector<std::string_view> labels;
};

/// The names of one function, in scopes that nest as its braces do. A scope is kept after it
/// closes, since a label can be used before it is defined.
class Names {
 public:
  /// Throws InputError when scopes nest too deeply.
  void open_scope();
  void close_scope() { current_ = scopes_[current_].parent; }
  u32 current_scope() const { return current_; }

  void add(std::string_view name, Name meaning);
  /// `%r<9>` declares `%r0` to `%r8`.
  void add_registers(std::string_view prefix, u64 count, Type type);

  /// Null if there is none.
  Name* find(std::string_view name) { return find(name, current_); }
  Name* find(std::string_view name, u32 scope);

 private:
  struct Registers {
    u64 count = 0;
    Type type;
  };
  struct Scope {
    u32 parent = 0;
    u32 depth = 0;
    std::unordered_map<std::string_view, Name> names;
    std::unordered_map<std::string_view, Registers> registers;
  };

  std::vector<Scope> scopes_ = std::vector<Scope>(1);
  u32 current_ = 0;
};

}  // namespace overlab::ptx
