// Decodes the parts that every instruction with an address has.
#include <utility>

#include "sim/ptx/instructions/addresses.h"

namespace overlab::ptx {
namespace {

bool is_on_chip(Space space) {
  return space == Space::shared || space == Space::local || space == Space::parameter;
}

}  // namespace

Space take_space(Instruction& instruction) {
  if (instruction.take("shared::cta")) return Space::shared;
  if (instruction.take_any({"param::entry", "param::func"})) return Space::parameter;
  const auto named = instruction.take_any({"global", "const", "shared", "local", "param"});
  return named ? static_cast<Space>(*named + 1) : Space::generic;
}

bool take_ordering(Instruction& instruction) {
  // One thread runs at a time, or none that could tell, so every order holds already.
  instruction.take_any({"cta", "cluster", "gpu", "sys"});
  instruction.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  instruction.take_any({"weak", "mmio"});
  instruction.take("nc");
  instruction.ignore({"L1::", "L2::"});
  return instruction.take_any({"volatile", "relaxed", "acquire", "release", "acq_rel"}).has_value();
}

void set_address(Step& step, Instruction& instruction, const Argument& argument) {
  if (argument.kind != Argument::address || argument.parts.size() != 1) throw Unsupported();
  Argument base = argument.parts[0];
  step.offset = std::exchange(base.offset, 0);
  const Decoding& function = instruction.function;
  const Name* name = instruction.function.names.find(base.text);
  if (name != nullptr && name->kind == Name::stack) {
    step.space = Space::local;
    step.in[0] = instruction.code.stack_base;
    step.offset += name->slot.offset;
    return;
  }
  // A function's parameters are on the stack, and a variable's name says where it is.
  if (step.space == Space::parameter && !function.definition.is_kernel) step.space = Space::local;
  const Symbol* symbol = name ? nullptr : function.program.find(base.text, function.definition);
  if (symbol != nullptr && symbol->kind == Symbol::shared) step.space = Space::shared;
  step.in[0] = instruction.read(base, is_on_chip(step.space) ? b32_type : b64_type);
}

}  // namespace overlab::ptx
