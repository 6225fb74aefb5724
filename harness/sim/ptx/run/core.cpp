#include "sim/ptx/run/core.h"

#include <algorithm>

#include "sim/ptx/run/block.h"

namespace overlab::ptx {

Core::Core(Grid& of, Backup* backup)
    : grid(of),
      speculative(backup != nullptr),
      memory(of, backup),
      functions_(of.program.definitions.size()),
      temporaries_(Warp::gathering_rows) {
  bind(Bank::none, &zeros_);
  bind(Bank::temporary, temporaries_.data());
}

Frame& Core::new_frame(u32 definition) {
  std::unique_ptr<LoadedFunction>& function = functions_[definition];
  if (!function) {
    const Function& code = grid.program.function(definition);
    function.reset(
        new LoadedFunction{code, grid.constants(code), std::vector<u64>(code.segments.size())});
    if (temporaries_.size() < code.temporary_rows) temporaries_.resize(code.temporary_rows);
    bind(Bank::temporary, temporaries_.data());
  }
  if (function->spare_frames.empty()) {
    return function->frames.emplace_back(Frame{
        .function = function.get(), .registers = std::vector<Row>(function->code.frame_rows)});
  }
  Frame& spare = *function->spare_frames.back();
  function->spare_frames.pop_back();
  std::ranges::fill(std::as_writable_bytes(std::span(spare.registers)), std::byte{0});
  return spare;
}

void Core::fail(Failure failure, const Step& step, u32 lane) const {
  Place place = frame->function->code.places[step.place];
  for (const Frame* inner = frame; !place.own && inner->caller != nullptr; inner = inner->caller) {
    const Place& call = inner->caller->function->code.places[inner->call->last.place];
    if (call.own) place = call;
  }
  failure.file = place.file;
  failure.line = place.line;
  failure.block = block->index();
  failure.thread = grid.thread_index(warp->index() * warp_size + lane);
  throw failure;
}

Counters Core::total() const {
  Counters sum = counters;
  for (const std::unique_ptr<LoadedFunction>& function : functions_) {
    for (std::size_t i = 0; function && i < function->runs.size(); ++i) {
      const u64 runs = function->runs[i];
      if (runs == 0) continue;
      const Segment& segment = function->code.segments[i];
      u64 uncounted = segment.instructions;
      const auto count = [&](const Step& step) {
        if (step.unit == Unit::none) return;
        sum.instructions[static_cast<std::size_t>(step.unit)] += runs;
        if (uncounted > 0) --uncounted;
      };
      std::ranges::for_each(segment.steps, count);
      count(segment.last);
      sum.instructions[static_cast<std::size_t>(Unit::none)] += runs * uncounted;
    }
  }
  return sum;
}

void add(Counters& total, const Counters& part) {
  for (std::size_t i = 0; i < unit_count; ++i) total.instructions[i] += part.instructions[i];
  for (const auto sum :
       {&Counters::blocks, &Counters::warps, &Counters::sectors_read, &Counters::sectors_written,
        &Counters::shared_accesses, &Counters::local_accesses, &Counters::global_atomics,
        &Counters::shared_atomics, &Counters::total_block_cycles, &Counters::total_block_sleep_ns,
        &Counters::printf_calls, &Counters::heap_calls}) {
    total.*sum += part.*sum;
  }
  for (const auto most : {&Counters::longest_block_cycles, &Counters::longest_block_sleep_ns}) {
    total.*most = std::max(total.*most, part.*most);
  }
}

}  // namespace overlab::ptx
