#pragma once

#include <initializer_list>
#include <optional>

#include "sim/ptx/decode/builder.h"
#include "sim/ptx/decode/names.h"
#include "sim/ptx/decode/statement.h"
#include "sim/ptx/read/program.h"

namespace overlab::ptx {

/// A function that is being decoded.
struct Decoding {
  const Program& program;
  const Definition& definition;
  Builder builder;
  Names names;
};

struct Guard {
  Value predicate;
  bool negated = false;
};

/// How an instruction ends its segment.
struct Transfer {
  Ending ending = Ending::jump;
  Step step;
  std::vector<std::string_view> labels;
  std::vector<Slot> arguments;
  std::vector<Slot> results;
};

/// One statement, as the code that decodes it sees it. That code takes each modifier that it
/// understands, and one that is left over makes the instruction unsupported. So does anything that
/// is missing or of the wrong kind here, by throwing Unsupported.
class Instruction {
 public:
  Instruction(Statement statement, Guard guard, Decoding& decoding);

  std::string_view name() const { return statement_.name; }
  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  /// The position in the list of the one that it has.
  std::optional<u8> take_any(std::initializer_list<std::string_view> modifiers);
  u8 take_one(std::initializer_list<std::string_view> modifiers);
  /// Takes those that start so: hints that change no result.
  void ignore(std::initializer_list<std::string_view> prefixes);
  /// The first type, without taking it.
  Type peek_type() const;
  Type take_type();
  std::optional<Rounding> take_rounding();
  /// 2 for `.v2`, 4 for `.v4`, and 1 with neither.
  u8 take_vector_size();
  bool all_taken() const { return statement_.modifiers.empty(); }

  std::size_t argument_count() const { return statement_.arguments.size(); }
  const Argument& argument(std::size_t index) const;
  /// What an argument has in braces, or itself if it has none.
  std::span<const Argument> elements(std::size_t index, std::size_t count) const;

  Value read(const Argument& argument, Type type);
  Value read(std::size_t index, Type type) { return read(argument(index), type); }
  /// As `read`, with an 8- or 16-bit integer extended to 32.
  Value read_extended(std::size_t index, Type type) { return code.extend(read(index, type), type); }
  /// Gives a register its value, where the guard holds. The value cannot be used afterwards.
  void write(const Argument& argument, Value value, bool is_signed = false);
  void write(Value value) { write(argument(0), value); }
  void assign(Value destination, Value value);
  /// The register, or nothing for the sink `_`.
  Value destination(const Argument& argument);

  /// Adds a step that runs only where the guard holds.
  Step& add_guarded(Step step);

  Decoding& function;
  Builder& code;
  const Guard guard;
  /// What it counts as.
  Unit unit = Unit::integer;
  std::optional<Transfer> transfer;

 private:
  Value read_name(std::string_view name, bool wide);

  Statement statement_;
};

/// Nothing if there is no such special register.
Value special_register(std::string_view name, Builder& code);

/// Adds the steps of an instruction. Throws Unsupported.
void decode(Instruction& instruction);

}  // namespace overlab::ptx
