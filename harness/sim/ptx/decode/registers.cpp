// PTX has a register for nearly every value. Most are set and used up within one segment; those
// take turns in a few temporary rows. The rest get rows of their own in the frame.
#include "sim/ptx/decode/passes.h"

namespace overlab::ptx {
namespace {

struct Lifetime {
  const Segment* segment = nullptr;
  bool temporary = false;
  /// How many more operands name it.
  u32 mentions = 0;
  /// Its rows, once it has them.
  Value home;
};

std::vector<Lifetime> find_lifetimes(Function& function, u32 registers) {
  std::vector<Lifetime> lifetimes(registers);
  for (Segment& segment : function.segments) {
    const bool may_wait = segment.ending == Ending::warp_sync || segment.ending == Ending::barrier;
    for_each_step(segment, [&](Step& step) {
      const auto mention = [&](Value& value, bool sets_every_lane) {
        Lifetime& life = lifetimes[value.index];
        if (life.segment == nullptr) life = {&segment, sets_every_lane};
        if (life.segment != &segment || (may_wait && &step == &segment.last))
          life.temporary = false;
        ++life.mentions;
      };
      for_each_input(step, [&](Value& value) { mention(value, false); });
      for_each_output(step, [&](Value& value) { mention(value, !step.guard); });
    });
  }
  return lifetimes;
}

Value new_rows(Bank bank, bool wide, u32& rows) {
  const Value value = {static_cast<u32>(rows * sizeof(Row)), bank, wide};
  rows += wide ? 2 : 1;
  return value;
}

}  // namespace

void allocate_registers(Function& function, u32 registers) {
  std::vector<Lifetime> lifetimes = find_lifetimes(function, registers);
  // Temporaries that are free: narrow ones, and wide ones.
  std::array<std::vector<Value>, 2> spare;
  std::vector<Value> freed;
  const auto place = [&](Value& value) {
    Lifetime& life = lifetimes[value.index];
    if (!life.home && !life.temporary) {
      life.home = new_rows(Bank::frame, value.wide, function.frame_rows);
    } else if (!life.home && spare[value.wide].empty()) {
      life.home = new_rows(Bank::temporary, value.wide, function.temporary_rows);
    } else if (!life.home) {
      life.home = spare[value.wide].back();
      spare[value.wide].pop_back();
    }
    if (--life.mentions == 0 && life.temporary) freed.push_back(life.home);
    value = life.home;
  };
  for (Segment& segment : function.segments) {
    for_each_step(segment, [&](Step& step) {
      for_each_input(step, place);
      for_each_output(step, place);
      // Other lanes have nothing in a temporary.
      if (step.out[0].bank == Bank::temporary && !step.guard) step.overwrites = false;
      if (step.guard && &step != &segment.last) segment.has_guards = true;
      for (const Value& value : freed) spare[value.wide].push_back(value);
      freed.clear();
    });
  }
}

}  // namespace overlab::ptx
