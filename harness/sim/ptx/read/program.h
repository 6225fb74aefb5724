#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/ptx/host.h"
#include "sim/ptx/module.h"
#include "sim/ptx/read/declaration.h"

namespace overlab::ptx {

// Generic addresses that are not the host's.
inline constexpr u64 shared_window = first_reserved_address + (u64{1} << 40);
inline constexpr u64 local_window = first_reserved_address + (u64{2} << 40);
inline constexpr u64 parameter_window = first_reserved_address + (u64{3} << 40);
/// A function's address is this plus its index.
inline constexpr u64 function_window = first_reserved_address + (u64{4} << 40);
/// The counter that a grid sync uses.
inline constexpr u64 grid_sync_window = first_reserved_address + (u64{5} << 40);

struct Symbol {
  enum Kind : u8 { variable, shared, function };

  Kind kind = variable;
  /// Into the program's list of that kind.
  u32 index = 0;
  bool weak = false;
};
using Symbols = std::unordered_map<std::string_view, Symbol>;

/// The PTX of one source file.
struct Text {
  std::string ptx;
  /// Compiled with `-G`.
  bool debug = false;
  std::map<u64, std::string> files;
  /// What other texts cannot see.
  Symbols symbols;
};

struct Function;

/// A kernel or a device function, not yet decoded.
struct Definition {
  std::string_view name;
  u32 text = 0;
  bool is_kernel = false;
  std::vector<Declaration> parameters;
  std::vector<Declaration> results;
  u32 max_threads = 0;
  /// What lies between its braces.
  std::string_view body;

  // What a quick look at the body shows.
  Symbols symbols;
  std::vector<std::string_view> called;
  std::vector<std::string_view> mentioned;
  u64 local_bytes = 0;
  bool calls_indirectly = false;
  bool reads_clock = false;
  bool polls = false;
  bool uses_grid_group = false;
  bool uses_reserved_shared = false;

  mutable std::once_flag decoding;
  mutable std::shared_ptr<const Function> decoded;
};

/// What a kernel's launch needs beyond its Kernel.
struct Entry {
  u32 definition = 0;
  /// Itself and every function that it can call.
  std::vector<u32> reachable;
  /// Where each shared variable that those use lies, by index.
  std::map<u32, u32> shared_offsets;
  /// Of the part that CUDA keeps for itself, which is there only if the kernel uses it.
  u32 reserved_shared_offset = 0;
  u32 dynamic_shared_offset = 0;
};

/// All that a Module knows. Its string views point into `texts`.
class Program {
 public:
  std::deque<Text> texts;
  std::deque<Definition> definitions;
  std::vector<Declaration> shared;
  /// What every text can see.
  Symbols visible;

  std::vector<Variable> variables;
  std::vector<Initialiser> initialisers;
  std::vector<Kernel> kernels;
  std::vector<Entry> entries;

  /// Null for a name that nothing defines.
  const Symbol* find(std::string_view name, std::size_t text) const;
  const Symbol* find(std::string_view name, const Definition& user) const;
  /// Decodes it on first use.
  const Function& function(u32 definition) const;
  /// Throws std::out_of_range for a kernel of another module.
  const Entry& entry(const Kernel& kernel) const;
};

/// Adds a text's variables and functions. Throws InputError.
void read_text(std::string ptx, Program& program);
/// Fills in `kernels` and `entries`, once every text is read. Throws InputError.
void link(Program& program);

}  // namespace overlab::ptx
