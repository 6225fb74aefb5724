#include "sim/runtime/engine.h"

#include <sched.h>

#include <cstdio>
#include <cstring>

#include "capture/record/state.h"
#include "model/footprint.h"
#include "sim/ptx/duration.h"
#include "sim/runtime/bookkeeper.h"
#include "sim/runtime/device_limits.h"
#include "sim/runtime/runtime.h"

namespace overlab::sim {
namespace {

/// Past this much unread text the oldest is lost, as it is from CUDA's buffer.
constexpr std::size_t most_output = 64 << 20;
/// The longest that a trace lets one operation last.
constexpr std::uint64_t longest_kernel = 60'000 * millisecond;

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::vector<std::byte> parameters_of(const Launch& launch) {
  const ptx::Kernel& code = *launch.own.code;
  std::vector<std::byte> bytes(code.parameter_bytes);
  for (std::size_t index = 0; index < code.parameters.size(); ++index) {
    const ptx::Parameter& parameter = code.parameters[index];
    std::memcpy(bytes.data() + parameter.offset, launch.arguments[index].data(), parameter.size);
  }
  return bytes;
}

AccessKind kind_of(ptx::Access access) {
  if (access == ptx::Access::atomic) return AccessKind::atomic;
  return access == ptx::Access::write ? AccessKind::write : AccessKind::read;
}

std::vector<Access> accesses_of(const ptx::Result& result, const KernelMemory& memory) {
  std::vector<Access> accesses;
  for (const ptx::Touched& touched : result.footprint) {
    const Block* const block = memory.block_at(touched.allocation);
    if (block == nullptr) continue;
    for (Access& access : model::accesses_from_bitmap(touched.base, touched.bytes_per_bit,
                                                      touched.words, kind_of(touched.access))) {
      access.memory = block->memory;
      accesses.push_back(std::move(access));
    }
  }
  return accesses;
}

}  // namespace

class Engine::Services final : public ptx::Host {
 public:
  Services(Engine& engine, const KernelMemory& memory, int device)
      : engine_(engine), memory_(memory), device_(device) {}

  std::optional<ptx::Allocation> allocation_near(std::uint64_t address) override {
    Bookkeeper* const bookkeeper = engine_.runtime_.options.bookkeeper;
    const Block* const block = bookkeeper != nullptr ? memory_.block_at(address) : nullptr;
    if (block != nullptr) bookkeeper->touching(*block);
    return memory_.allocation_near(address);
  }
  std::optional<ptx::Texture> texture(std::uint64_t handle) override {
    return engine_.runtime_.textures.for_kernel(handle);
  }
  std::optional<ptx::Texture> surface(std::uint64_t handle) override {
    return engine_.runtime_.surfaces.for_kernel(handle);
  }
  std::uint64_t allocate(std::uint64_t size) override {
    const auto& set = engine_.runtime_.settings[device_].limits;
    const auto capacity = set.find(cudaLimitMallocHeapSize);
    return engine_.heap_.allocate(size,
                                  capacity == set.end() ? limits::heap_bytes : capacity->second);
  }
  bool release(std::uint64_t address) override { return engine_.heap_.release(address); }
  void print(std::string_view text) override { engine_.print(text); }

 private:
  Engine& engine_;
  const KernelMemory& memory_;
  int device_;
};

Engine::Engine(Runtime& runtime)
    : budget(runtime.options.budget, runtime.options.budget_for_loops), runtime_(runtime) {}

Engine::Outcome Engine::run(const Launch& launch, const Occasion& occasion) {
  if (const double rest = budget.hopeless_rest(); rest > 0) {
    return {microsecond, refuse_work(launch, rest)};
  }
  const std::vector<std::byte> parameters = parameters_of(launch);
  ptx::Launch prepared = prepare(launch, occasion);
  prepared.parameters = parameters;
  const KernelMemory memory(runtime_.memory, heap_, occasion.device, occasion.removals);
  Services services(*this, memory, occasion.device);

  EngineTime* const time = runtime_.options.engine_time;
  if (time != nullptr) time->begin();
  const ptx::Result result =
      ptx::launch(launch.own.binary->module(), *launch.own.code, prepared, services);
  std::vector<Access> accesses = accesses_of(result, memory);
  if (Bookkeeper* const bookkeeper = runtime_.options.bookkeeper) {
    bookkeeper->launched(occasion.recorded, launch.own, prepared, result.instructions, accesses);
  }
  if (time != nullptr) time->end();
  const cudaError_t error =
      result.failure ? report(*result.failure, launch, occasion) : cudaSuccess;
  budget.charge(launch, result.instructions);
  if (error != cudaSuccess) return {microsecond, error};

  const auto duration = static_cast<Nanos>(std::clamp<std::uint64_t>(
      ptx::predict_duration(*launch.own.code, prepared, result.counters), 1, longest_kernel));
  if (occasion.recorded == none) return {duration};
  record::Recorder& recorder = runtime_.recorder;
  recorder.lock()->operations[occasion.recorded].nominal = duration;
  recorder.lock()->operations[occasion.recorded].polls = launch.own.code->polls;
  recorder.set_footprint(occasion.recorded, std::move(accesses));

  auto& residency = recorder.state().residency;
  const Nanos faults = residency ? residency->fault_in(occasion.recorded, occasion.start) : 0;
  if (faults == 0) return {duration};
  const Nanos slowed = std::min<Nanos>(duration + faults, longest_kernel);
  recorder.amend(occasion.recorded, [&](Operation& kernel) { kernel.nominal = slowed; });
  return {slowed};
}

ptx::Launch Engine::prepare(const Launch& launch, const Occasion& occasion) {
  static const unsigned cores = usable_cores();
  return {.grid = {launch.grid.x, launch.grid.y, launch.grid.z},
          .block = {launch.block.x, launch.block.y, launch.block.z},
          .dynamic_shared_bytes = launch.shared_bytes,
          .variables = runtime_.variables.addresses(*launch.own.binary, occasion.device),
          .cooperative = launch.cooperative,
          .multiprocessors = limits::multiprocessors,
          .start_ns = static_cast<std::uint64_t>(occasion.start),
          .budget = budget.left_for(launch),
          .threads = cores};
}

void Engine::move_bytes(const Work& work, Id recorded, Nanos predicted) const {
  EngineTime* const time = runtime_.options.engine_time;
  if (time != nullptr) time->begin();
  if (const auto* copy = std::get_if<Copy>(&work.effect)) copy->run();
  if (const auto* fill = std::get_if<Fill>(&work.effect)) fill->run();
  if (Bookkeeper* const bookkeeper = runtime_.options.bookkeeper) bookkeeper->moved(recorded, work);
  auto& residency = runtime_.recorder.state().residency;
  if (residency && recorded != none) residency->carried_out(recorded);
  if (time != nullptr) time->end(std::chrono::nanoseconds(predicted));
}

void Engine::print(std::string_view text) {
  output_bytes_ += output_.emplace_back(text).size();
  while (output_bytes_ > most_output && output_.size() > 1) {
    output_bytes_ -= output_.front().size();
    output_.pop_front();
  }
}

void Engine::flush_output() {
  for (const std::string& text : output_) std::fwrite(text.data(), 1, text.size(), stdout);
  output_.clear();
  output_bytes_ = 0;
}

}  // namespace overlab::sim
