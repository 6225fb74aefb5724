// Branches, calls and barriers. Each ends its segment, and the warp does the rest.
#include <algorithm>

#include "sim/ptx/instructions/families.h"
#include "sim/ptx/instructions/library.h"
#include "sim/ptx/run/warp.h"

namespace overlab::ptx {
namespace {

Transfer& transfer_control(Instruction& i, Ending ending) {
  i.take("uni");
  i.unit = ending == Ending::barrier ? Unit::barrier : Unit::control;
  return i.transfer.emplace(Transfer{ending});
}

void decode_branch(Instruction& i) {
  transfer_control(i, Ending::jump).labels = {i.argument(0).text};
}

void decode_indexed_branch(Instruction& i) {
  const Name* table = i.function.names.find(i.argument(1).text);
  if (!i.take("idx") || table == nullptr || table->kind != Name::label_table) throw Unsupported();
  Transfer& transfer = transfer_control(i, Ending::indexed_branch);
  transfer.labels = table->labels;
  transfer.step.in[0] = i.read(0, b32_type);
}

std::vector<Slot> stack_slots(Instruction& i, const Argument& list) {
  std::vector<Slot> slots;
  for (const Argument& part : list.parts) {
    const Name* name = i.function.names.find(part.text);
    if (name == nullptr || name->kind != Name::stack) throw Unsupported();
    slots.push_back(name->slot);
  }
  return slots;
}

void decode_call(Instruction& i) {
  Transfer& call = transfer_control(i, Ending::call);
  std::size_t next = 0;
  if (i.argument(0).kind == Argument::list) call.results = stack_slots(i, i.argument(next++));
  const Argument& callee = i.argument(next++);
  if (next < i.argument_count()) call.arguments = stack_slots(i, i.argument(next));

  const Program& program = i.function.program;
  const Symbol* symbol = program.find(callee.text, i.function.definition);
  if (symbol == nullptr && i.function.names.find(callee.text) == nullptr) {
    decode_library_call(i, callee.text, call);
    return i.transfer.reset();
  }
  call.step.in = {i.read(callee, b64_type), i.code.stack_base};
  if (symbol != nullptr && symbol->kind == Symbol::function &&
      program.definitions[symbol->index].reads_clock) {
    call.step.role = Role::clock;
  }
}

void decode_barrier(Instruction& i) {
  if (i.take("warp") && i.take("sync")) {
    Step& step = transfer_control(i, Ending::warp_sync).step;
    step = {.run = {[](const Step&, Core&, void*) {}}, .in = {i.read(0, b32_type)}};
    i.unit = Unit::none;
    return;
  }
  i.take("cta");
  i.take("aligned");
  const bool reduces = i.take("red");
  Step& step = transfer_control(i, Ending::barrier).step;
  step.mode.variant = i.take_one({"sync", "arrive", "popc", "and", "or"});
  const std::size_t first = reduces;
  step.in[0] = i.read(first, b32_type);
  if (i.argument_count() > first + 1 + reduces) step.in[1] = i.read(first + 1, b32_type);
  if (reduces) {
    i.take_type();
    step.in[2] = i.read(i.argument_count() - 1, pred_type);
    step.out[0] = i.destination(i.argument(0));
  }
}

void run_trap(const Step& step, Core& core, void*) {
  const auto uses_grid = [&](u32 index) {
    return core.grid.program.definitions[index].uses_grid_group;
  };
  const bool needs_grid =
      !core.grid.launch.cooperative && std::ranges::any_of(core.grid.entry.reachable, uses_grid);
  core.fail(
      {.message = needs_grid ? "traps, as a grid sync does without a cooperative launch" : "traps"},
      step, first_lane(core.mask));
}

void run_sleep(const Step& step, Core& core, void*) {
  constexpr u32 longest_ns = 1'000'000;  // PTX's limit
  u32 ns = 0;
  for (const u32 lane : Lanes(core.mask)) ns = std::max(ns, core.row(step.in[0])[lane]);
  core.warp->time.asleep += std::min(ns, longest_ns) * cycles_per_ns;
}

}  // namespace

void add_control(Decoders& decoders) {
  auto& table = decoders.any_type;
  table["bra"] = decode_branch;
  table["brx"] = decode_indexed_branch;
  table["call"] = decode_call;
  table["ret"] = [](Instruction& i) { transfer_control(i, Ending::ret); };
  table["exit"] = [](Instruction& i) { transfer_control(i, Ending::exit); };
  table["bar"] = table["barrier"] = decode_barrier;
  table["trap"] = table["brkpt"] = [](Instruction& i) { i.add_guarded({.run = {run_trap}}); };
  table["nanosleep"] = [](Instruction& i) {
    i.take_type();
    i.add_guarded({.run = {run_sleep}, .in = {i.read(0, b32_type)}});
  };
}

}  // namespace overlab::ptx
