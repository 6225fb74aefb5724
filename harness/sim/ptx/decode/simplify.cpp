#include <algorithm>

#include "sim/ptx/decode/passes.h"
#include "sim/ptx/instructions/floats.h"

namespace overlab::ptx {
namespace {

struct Usage {
  u32 reads = 0;
  u32 reads_by_sums = 0;
  u32 writes = 0;
};

bool is_sum(const Step& step) { return step.role == Role::add || step.role == Role::subtract; }

std::vector<Usage> count_usage(Function& function, u32 registers) {
  std::vector<Usage> usage(registers);
  for (Segment& segment : function.segments) {
    for_each_step(segment, [&](Step& step) {
      for_each_input(step, [&](Value& value) {
        ++usage[value.index].reads;
        usage[value.index].reads_by_sums += is_sum(step);
      });
      for_each_output(step, [&](Value& value) { ++usage[value.index].writes; });
    });
  }
  return usage;
}

/// A register that is only ever a copy of a parameter, a literal or an index is replaced by that.
void replace_copies(Function& function, u32 registers) {
  const std::vector<Usage> usage = count_usage(function, registers);
  std::vector<Value> original(registers);
  for (Segment& segment : function.segments) {
    for_each_step(segment, [&](Step& step) {
      for_each_input(step, [&](Value& value) {
        if (original[value.index]) value = original[value.index];
      });
      if (step.role == Role::copy && !step.guard && step.in[0].bank != Bank::frame &&
          usage[step.out[0].index].writes == 1) {
        original[step.out[0].index] = step.in[0];
      }
    });
  }
}

/// If only sums use a product, ptxas makes each a fused multiply-add, unless a rounding mode is
/// named. The product is then not rounded.
void fuse_products(Function& function, u32 registers) {
  const std::vector<Usage> usage = count_usage(function, registers);
  // Steps are numbered from 1 throughout the function.
  std::vector<std::size_t> written_at(registers);
  std::size_t first = 1;
  for (Segment& segment : function.segments) {
    const auto product_in = [&](Value value, const Mode& mode) -> const Step* {
      if (value.bank != Bank::frame || written_at[value.index] < first) return nullptr;
      const std::size_t when = written_at[value.index];
      Step& step = segment.steps[when - first];
      bool usable = step.role == Role::multiply && !step.guard && step.mode.type == mode.type &&
                    step.mode.ftz == mode.ftz &&
                    usage[value.index].reads == usage[value.index].reads_by_sums;
      for_each_input(step, [&](Value& factor) { usable &= written_at[factor.index] < when; });
      return usable ? &step : nullptr;
    };
    for (std::size_t i = 0; i < segment.steps.size(); ++i) {
      Step& step = segment.steps[i];
      for (u32 side = 0; side < 2 && is_sum(step); ++side) {
        const Step* product = product_in(step.in[side], step.mode);
        if (product == nullptr) continue;
        const Negated negated = step.role == Role::add ? Negated::neither
                                : side == 0            ? Negated::addend
                                                       : Negated::product;
        make_fused(step, negated);
        step.in = {product->in[0], product->in[1], step.in[1 - side]};
        step.role = Role::pure;
      }
      for_each_output(step, [&](Value& value) { written_at[value.index] = first + i; });
    }
    first += segment.steps.size();
  }
}

void remove_unused(Function& function, u32 registers) {
  std::vector<Usage> usage = count_usage(function, registers);
  for (auto segment = function.segments.rbegin(); segment != function.segments.rend(); ++segment) {
    for (auto step = segment->steps.rbegin(); step != segment->steps.rend(); ++step) {
      bool used = false;
      for_each_output(*step, [&](Value& value) { used |= usage[value.index].reads > 0; });
      if (used) continue;
      if (step->role == Role::atomic) {
        step->out = {};
        step->polls = false;
      } else if (step->role != Role::effect && step->role != Role::load &&
                 step->role != Role::store) {
        for_each_input(*step, [&](Value& value) { --usage[value.index].reads; });
        step->run = {};
      }
    }
    std::erase_if(segment->steps, [](const Step& step) { return step.run.portable == nullptr; });
  }
}

}  // namespace

void simplify(Function& function, u32 registers, bool fuse) {
  replace_copies(function, registers);
  if (fuse) fuse_products(function, registers);
  remove_unused(function, registers);
}

}  // namespace overlab::ptx
