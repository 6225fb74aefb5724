#include "sim/ptx/decode/instruction.h"

#include <algorithm>

namespace overlab::ptx {

Instruction::Instruction(Statement statement, Guard instruction_guard, Decoding& decoding)
    : function(decoding),
      code(decoding.builder),
      guard(instruction_guard),
      statement_(std::move(statement)) {}

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::count(statement_.modifiers, modifier) > 0;
}

bool Instruction::take(std::string_view modifier) {
  const auto found = std::ranges::find(statement_.modifiers, modifier);
  if (found == statement_.modifiers.end()) return false;
  statement_.modifiers.erase(found);
  return true;
}

std::optional<u8> Instruction::take_any(std::initializer_list<std::string_view> modifiers) {
  u8 position = 0;
  for (const std::string_view modifier : modifiers) {
    if (take(modifier)) return position;
    ++position;
  }
  return std::nullopt;
}

u8 Instruction::take_one(std::initializer_list<std::string_view> modifiers) {
  const std::optional<u8> position = take_any(modifiers);
  if (!position) throw Unsupported();
  return *position;
}

void Instruction::ignore(std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    std::erase_if(statement_.modifiers,
                  [&](auto modifier) { return modifier.starts_with(prefix); });
  }
}

Type Instruction::peek_type() const {
  for (const std::string_view modifier : statement_.modifiers) {
    if (const std::optional<Type> type = type_named(modifier)) return *type;
  }
  throw Unsupported();
}

Type Instruction::take_type() {
  const Type type = peek_type();
  statement_.modifiers.erase(std::ranges::find(statement_.modifiers, type, type_named));
  return type;
}

std::optional<Rounding> Instruction::take_rounding() {
  const std::optional<u8> position = take_any({"rn", "rz", "rm", "rp"});
  if (!position) return std::nullopt;
  return static_cast<Rounding>(*position);
}

u8 Instruction::take_vector_size() { return take("v2") ? 2 : take("v4") ? 4 : 1; }

std::span<const Argument> Instruction::elements(std::size_t index, std::size_t count) const {
  const Argument& whole = argument(index);
  const auto all = whole.kind == Argument::list ? std::span(whole.parts) : std::span(&whole, 1);
  if (all.size() != count) throw Unsupported();
  return all;
}

const Argument& Instruction::argument(std::size_t index) const {
  if (index >= argument_count()) throw Unsupported();
  return statement_.arguments[index];
}

Value Instruction::read_name(std::string_view name, bool wide) {
  if (Name* local = function.names.find(name)) {
    switch (local->kind) {
      case Name::reg:
        if (!local->value) local->value = code.named_register(local->type.wide());
        return local->value;
      case Name::stack:
        if (function.definition.is_kernel) return code.literal(local->slot.offset, wide);
        return code.sum(code.stack_base, code.literal(local->slot.offset));
      case Name::kernel_parameter:
        return code.literal(local->slot.offset, wide);
      default:
        throw Unsupported();
    }
  }
  if (const Symbol* symbol = function.program.find(name, function.definition)) {
    if (symbol->kind == Symbol::function)
      return code.literal(function_window + symbol->index, wide);
    const auto kind = symbol->kind == Symbol::shared ? Constant::shared : Constant::variable;
    return code.constant({.kind = kind, .wide = wide, .value = symbol->index});
  }
  if (const Value special = special_register(name, code)) return special;
  throw Unsupported{(name.starts_with('%') ? "the register " : "the external symbol ") +
                    std::string(name)};
}

Value Instruction::read(const Argument& argument, Type type) {
  if (argument.kind == Argument::number) {
    const u64 bits = literal_bits(argument.text, argument.negated, type);
    return code.literal(bits + argument.offset, type.wide());
  }
  if (argument.kind != Argument::name || (argument.negated && type != pred_type)) {
    throw Unsupported();
  }
  Value value = code.resize(read_name(argument.text, type.wide()), type.wide());
  if (argument.offset != 0) value = code.sum(value, code.literal(argument.offset, value.wide));
  return argument.negated ? code.invert(value) : value;
}

Value Instruction::destination(const Argument& argument) {
  if (argument.text == "_") return {};
  const Name* name = function.names.find(argument.text);
  if (argument.kind != Argument::name || name == nullptr || name->kind != Name::reg) {
    throw Unsupported();
  }
  return read_name(argument.text, false);
}

void Instruction::write(const Argument& argument, Value value, bool is_signed) {
  if (const Value to = destination(argument)) assign(to, code.resize(value, to.wide, is_signed));
}

void Instruction::assign(Value destination, Value value) {
  // The step that has just made the value can put it in place. Anything else needs a copy.
  std::vector<Step>& steps = code.segment().steps;
  const bool just_made = value.bank == Bank::frame && !value.named && !steps.empty() &&
                         std::ranges::count(steps.back().out, value) > 0;
  if (!just_made) value = code.copy(value);
  Step& step = steps.back();
  *std::ranges::find(step.out, value) = destination;
  step.guard = guard.predicate;
  step.guard_negated = guard.negated;
}

Step& Instruction::add_guarded(Step step) {
  step.guard = guard.predicate;
  step.guard_negated = guard.negated;
  return code.add(step);
}

}  // namespace overlab::ptx
