#include "sim/ptx/instructions/families.h"

namespace overlab::ptx {
namespace {

Decoders all_decoders() {
  Decoders decoders;
  for (const auto add_family :
       {add_integers, add_bits, add_floats, add_halves, add_conversions, add_comparisons, add_moves,
        add_loads_and_stores, add_atomics, add_mbarriers, add_control, add_collectives,
        add_textures, add_matrices}) {
    add_family(decoders);
  }
  return decoders;
}

}  // namespace

void decode(Instruction& instruction) {
  // Never destroyed, since a program's own static destructors may launch kernels.
  static const Decoders& decoders = *new Decoders(all_decoders());
  const std::string_view name = instruction.name();
  const auto* table = &decoders.any_type;
  if (decoders.single_and_double.contains(name) && instruction.peek_type().is_float()) {
    table = instruction.peek_type().is_half() ? &decoders.half : &decoders.single_and_double;
  }
  const auto found = table->find(name);
  if (found == table->end()) throw Unsupported();
  found->second(instruction);
}

}  // namespace overlab::ptx
