// `mbarrier`, which `cuda::barrier` and `cuda::pipeline` use from sm_80 on. PTX keeps the layout of
// its eight bytes to itself, so this one is the engine's own.
#include <cstring>

#include "sim/ptx/instructions/addresses.h"
#include "sim/ptx/instructions/families.h"

namespace overlab::ptx {
namespace {

struct MemoryBarrier {
  u32 pending;
  u32 expected : 31;
  u32 phase : 1;
};

enum class BarrierUpdate : u8 { init, arrive, arrive_and_drop };

/// `in[1]` is the count. The result is the state before, which serves as an arrival's token.
void run_mbarrier_update(const Step& step, Core& core, void*) {
  const auto update = static_cast<BarrierUpdate>(step.mode.variant);
  Pointers pointers;
  locate(step, core, Access::write, pointers);
  for (const u32 lane : Lanes(core.mask)) {
    const u32 count = core.get(step.in[1], lane);
    MemoryBarrier barrier;
    std::memcpy(&barrier, pointers[lane], sizeof barrier);
    if (step.out[0]) core.set(step.out[0], lane, std::bit_cast<u64>(barrier));
    if (update == BarrierUpdate::init) {
      barrier = {count, count, 0};
    } else {
      if (update == BarrierUpdate::arrive_and_drop) barrier.expected -= count;
      barrier.pending -= count;
      if (barrier.pending == 0) barrier = {barrier.expected, barrier.expected, !barrier.phase};
    }
    std::memcpy(pointers[lane], &barrier, sizeof barrier);
  }
}

/// Whether a phase has ended. `in[1]` is a token from it, or if narrow its parity.
void run_mbarrier_test(const Step& step, Core& core, void*) {
  Pointers pointers;
  locate(step, core, Access::read, pointers);
  for (const u32 lane : Lanes(core.mask)) {
    MemoryBarrier barrier;
    std::memcpy(&barrier, pointers[lane], sizeof barrier);
    const u64 given = core.get(step.in[1], lane);
    const u32 phase = step.in[1].wide ? std::bit_cast<MemoryBarrier>(given).phase : given % 2;
    core.set(step.out[0], lane, truth(barrier.phase != phase));
  }
}

Step mbarrier_step(Instruction& i, Handler handler, std::size_t address) {
  take_ordering(i);
  i.unit = Unit::atomic;
  Step step = {.run = {handler}, .space = take_space(i), .mode = {.type = i.take_type()}};
  if (!step.mode.type.wide()) throw Unsupported();
  set_address(step, i, i.argument(address));
  return step;
}

Step update_step(Instruction& i, BarrierUpdate update, std::size_t address) {
  Step step = mbarrier_step(i, run_mbarrier_update, address);
  step.mode.variant = static_cast<u8>(update);
  step.in[1] = address + 1 < i.argument_count() ? i.read(address + 1, b32_type) : i.code.literal(1);
  return step;
}

void add_with_result(Instruction& i, Step step, bool wide) {
  step.out[0] = i.code.new_register(wide);
  i.add_guarded(step);
  i.write(step.out[0]);
}

void decode_mbarrier(Instruction& i) {
  if (i.take("inval")) {
    mbarrier_step(i, nullptr, 0);
  } else if (i.take("init")) {
    i.add_guarded(update_step(i, BarrierUpdate::init, 0));
  } else if (const auto drops = i.take_any({"arrive", "arrive_drop"})) {
    i.take("noComplete");
    const auto update = *drops != 0 ? BarrierUpdate::arrive_and_drop : BarrierUpdate::arrive;
    add_with_result(i, update_step(i, update, 1), true);
  } else {
    i.take_one({"test_wait", "try_wait"});
    Step step = mbarrier_step(i, run_mbarrier_test, 1);
    step.polls = true;
    step.in[1] = i.read(2, i.take("parity") ? b32_type : b64_type);
    add_with_result(i, step, false);
  }
}

}  // namespace

void decode_arrival_of_copies(Instruction& instruction) {
  // The copies are done already. Without `.noinc` the barrier expects this arrival besides.
  instruction.take_one({"arrive"});
  const Step step = update_step(instruction, BarrierUpdate::arrive, 0);
  if (instruction.take("noinc")) instruction.add_guarded(step);
}

void add_mbarriers(Decoders& decoders) { decoders.any_type["mbarrier"] = decode_mbarrier; }

}  // namespace overlab::ptx
