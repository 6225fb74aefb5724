// What the lanes of a warp do together. The warp has them all there before a handler runs. `in[0]`
// is each lane's mask of members, which need not be the same: a warp may hold several tiles.
#include <algorithm>

#include "sim/ptx/instructions/families.h"
#include "sim/ptx/run/core.h"

namespace overlab::ptx {
namespace {

/// Results are made apart from the rows that they go to, which may be inputs too.
struct LaneResults {
  Row value = {};
  Row predicate = {};

  void write(const Step& step, Core& core) const {
    if (step.out[0]) copy_lanes(core.row(step.out[0]), value.lanes.data(), core.mask);
    if (step.out[1]) copy_lanes(core.row(step.out[1]), predicate.lanes.data(), core.mask);
  }
};

Mask members_of(const Step& step, const Core& core, u32 lane) {
  return core.row(step.in[0])[lane] & core.mask;
}

enum class Shuffle : u8 { up, down, butterfly, index };

void run_shuffle(const Step& step, Core& core, void*) {
  const auto kind = static_cast<Shuffle>(step.mode.variant);
  const u32* values = core.row(step.in[1]);
  const u32* offsets = core.row(step.in[2]);
  const u32* limits = core.row(step.in[3]);
  LaneResults results;
  for (s32 lane = 0; lane < s32{warp_size}; ++lane) {
    const s32 offset = offsets[lane] % warp_size;
    const s32 tile_bits = (limits[lane] >> 8) % warp_size;
    const s32 limit = (lane & tile_bits) | (limits[lane] % warp_size & ~tile_bits);
    const s32 wanted = kind == Shuffle::up          ? lane - offset
                       : kind == Shuffle::down      ? lane + offset
                       : kind == Shuffle::butterfly ? lane ^ offset
                                                    : (lane & tile_bits) | (offset & ~tile_bits);
    const bool inside = kind == Shuffle::up ? wanted >= limit : wanted <= limit;
    const u32 source = inside ? wanted : lane;
    // PTX leaves a read of an inactive lane undefined, and a GPU gives 0.
    results.value.lanes[lane] = values[source] & truth(has_lane(core.mask, source));
    results.predicate.lanes[lane] = truth(inside);
  }
  results.write(step, core);
}

enum class Vote : u8 { all, any, uniform, ballot };

void run_vote(const Step& step, Core& core, void*) {
  const Mask yes = lanes_where(core.row(step.in[1]));
  LaneResults results;
  for (const u32 lane : Lanes(core.mask)) {
    const Mask members = members_of(step, core, lane);
    const Mask votes = yes & members;
    const std::array<u32, 4> answers = {truth(votes == members), truth(votes != 0),
                                        truth(votes == members || votes == 0), votes};
    results.value.lanes[lane] = answers[step.mode.variant];
  }
  results.write(step, core);
}

void run_match(const Step& step, Core& core, void*) {
  const bool all = step.mode.variant != 0;
  LaneResults results;
  for (const u32 lane : Lanes(core.mask)) {
    const Mask members = members_of(step, core, lane);
    const u64 own = core.get(step.in[1], lane);
    Mask same = 0;
    for (const u32 other : Lanes(members))
      same |= Mask{core.get(step.in[1], other) == own} << other;
    results.value.lanes[lane] = all && same != members ? 0 : same;
    results.predicate.lanes[lane] = truth(same == members);
  }
  results.write(step, core);
}

u32 reduced(const Mode& mode, u32 a, u32 b) {
  const bool less = mode.type.is_signed() ? static_cast<s32>(a) < static_cast<s32>(b) : a < b;
  const std::array<u32, 6> answers = {a + b, less ? a : b, less ? b : a, a & b, a | b, a ^ b};
  return answers[mode.variant];
}

void run_warp_reduction(const Step& step, Core& core, void*) {
  const u32* values = core.row(step.in[1]);
  LaneResults results;
  for (Mask rest = core.mask; rest != 0;) {
    const u32 first = first_lane(rest);
    const Mask others = members_of(step, core, first) & ~(Mask{1} << first);
    u32 result = values[first];
    for (const u32 lane : Lanes(others)) result = reduced(step.mode, result, values[lane]);
    const Mask tile = others | Mask{1} << first;
    for (const u32 lane : Lanes(tile)) results.value.lanes[lane] = result;
    rest &= ~tile;
  }
  results.write(step, core);
}

/// The last argument is the mask. The first source has `source_type`, and any others have 32 bits.
void decode_collective(Instruction& i, Handler handler, const Mode& mode, Type source_type) {
  if (!i.take("sync") || i.argument_count() < 3 || i.argument_count() > 5) throw Unsupported();
  const std::size_t last = i.argument_count() - 1;
  Step step = {.run = {handler}, .in = {i.read(last, b32_type)}, .mode = mode};
  for (std::size_t k = 1; k < last; ++k) step.in[k] = i.read(k, k == 1 ? source_type : b32_type);
  const Argument& out = i.argument(0);
  step.out[0] = i.destination(out.kind == Argument::pair ? out.parts[0] : out);
  if (out.kind == Argument::pair) step.out[1] = i.destination(out.parts[1]);
  if (step.out[0].wide || step.out[1].wide) throw Unsupported();
  i.unit = Unit::shuffle;
  i.transfer = {Ending::warp_sync, step};
}

void decode_activemask(Instruction& i) {
  const Handler run = [](const Step&, Core& core, void* out) {
    std::fill_n(static_cast<u32*>(out), warp_size, core.mask);
  };
  i.take_type();
  i.write(i.add_guarded({.run = {run}, .overwrites = true, .out = {i.code.new_register(false)}})
              .out[0]);
}

}  // namespace

void add_collectives(Decoders& decoders) {
  auto& table = decoders.any_type;
  table["shfl"] = [](Instruction& i) {
    const Mode mode = {.type = i.take_type(), .variant = i.take_one({"up", "down", "bfly", "idx"})};
    decode_collective(i, run_shuffle, mode, b32_type);
  };
  table["vote"] = [](Instruction& i) {
    const Mode mode = {.type = i.take_type(),
                       .variant = i.take_one({"all", "any", "uni", "ballot"})};
    decode_collective(i, run_vote, mode, pred_type);
  };
  table["match"] = [](Instruction& i) {
    const Mode mode = {.type = i.take_type(), .variant = i.take_one({"any", "all"})};
    decode_collective(i, run_match, mode, mode.type);
  };
  table["redux"] = [](Instruction& i) {
    const Mode mode = {.type = i.take_type(),
                       .variant = i.take_one({"add", "min", "max", "and", "or", "xor"})};
    if (mode.type.is_float()) throw Unsupported();
    decode_collective(i, run_warp_reduction, mode, b32_type);
  };
  table["activemask"] = decode_activemask;
}

}  // namespace overlab::ptx
