#pragma once

#include <string_view>
#include <unordered_map>

#include "sim/ptx/decode/instruction.h"

/// Each file here has a family of instructions: how they are decoded, and what they do.
namespace overlab::ptx {

using Decoder = void (*)(Instruction& instruction);

/// By the name of the instruction. Those that take integers and floats alike are in two tables.
struct Decoders {
  std::unordered_map<std::string_view, Decoder> any_type;
  std::unordered_map<std::string_view, Decoder> single_and_double;
  std::unordered_map<std::string_view, Decoder> half;
};

void add_integers(Decoders& decoders);
void add_bits(Decoders& decoders);
void add_floats(Decoders& decoders);
void add_halves(Decoders& decoders);
void add_conversions(Decoders& decoders);
void add_comparisons(Decoders& decoders);
void add_moves(Decoders& decoders);
void add_loads_and_stores(Decoders& decoders);
void add_atomics(Decoders& decoders);
void add_mbarriers(Decoders& decoders);
void add_control(Decoders& decoders);
void add_collectives(Decoders& decoders);
void add_textures(Decoders& decoders);
void add_matrices(Decoders& decoders);

/// The rest of `cp.async.mbarrier`.
void decode_arrival_of_copies(Instruction& instruction);

}  // namespace overlab::ptx
