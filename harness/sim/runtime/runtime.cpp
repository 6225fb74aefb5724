#include "sim/runtime/runtime.h"

#include <stdexcept>

#include "capture/record/inference.h"
#include "capture/record/recorder.h"
#include "sim/runtime/device_limits.h"
#include "sim/runtime/make_work.h"
#include "sim/runtime/properties.h"

namespace overlab::sim {
namespace {

std::atomic<Runtime*> living = nullptr;

void pass_time(Nanos duration, Executor::Due due) {
  const CpuScope scope(CpuScope::Owner::harness);
  HostThread& thread = this_thread();
  thread.clock += duration;
  Runtime* const runtime = Runtime::current();
  if (runtime == nullptr || thread.in_host_function) return;
  Lock lock(runtime->mutex);
  runtime->executor.run_due(due, lock);
}

}  // namespace

Runtime::Runtime(record::Recorder& watcher, Options given)
    : recorder(watcher), options(std::move(given)) {
  Runtime* expected = nullptr;
  if (!living.compare_exchange_strong(expected, this)) {
    throw std::logic_error("only one simulator may live at a time");
  }
}

Runtime::~Runtime() { living = nullptr; }

Runtime* Runtime::current() { return living; }

StreamState& Runtime::stream(cudaStream_t handle) {
  const bool per_thread =
      handle == cudaStreamPerThread || (handle == nullptr && null_stream_is_per_thread);
  if (handle != nullptr && handle != cudaStreamLegacy && !per_thread) return streams.at(handle);
  const HostThread& thread = this_thread();
  StreamState& state = implicit_streams_[{thread.device, per_thread ? thread.number : none}];
  if (state.id == none) {
    state = make_stream(per_thread ? StreamKind::per_thread : StreamKind::legacy, 0);
  }
  return state;
}

StreamState Runtime::make_stream(StreamKind kind, int priority) {
  const int device = this_thread().device;
  StreamState state{.kind = kind, .device = device};
  state.attributes.set_priority(priority);
  state.id =
      executor.add_stream({.kind = kind, .device = static_cast<Id>(device), .priority = priority});
  return state;
}

KernelState& Runtime::kernel(const void* stub) {
  if (const auto known = kernels.find(stub); known != kernels.end()) return known->second;
  const auto [binary, symbol] = symbol_of_kernel(stub);
  const OwnKernel own{binary, binary->module().find_kernel(symbol), record::kernel_name(symbol)};
  if (own.code == nullptr) throw Unsupported{"the kernel " + own.name + ", which has no PTX"};
  KernelState state{
      .own = own,
      .shared_bytes = limits::shared_bytes - static_cast<int>(own.static_shared_bytes())};
  if (own.code->max_threads > 0)
    state.threads = std::min<int>(state.threads, own.code->max_threads);
  return kernels[stub] = std::move(state);
}

void Runtime::require_device(int device, cudaError_t error) const {
  require(0 <= device && device < options.device_count, error);
}

void Runtime::require_device_pool(const cudaMemPoolProps& properties) const {
  require(properties.allocType != cudaMemAllocationTypeInvalid &&
          properties.location.type != cudaMemLocationTypeInvalid);
  if (properties.allocType != cudaMemAllocationTypePinned ||
      properties.location.type != cudaMemLocationTypeDevice) {
    throw Unsupported{"a pool of managed memory, or of the host's"};
  }
  require_device(properties.location.id, cudaErrorInvalidValue);
}

void Runtime::trim() {
  if (!executor.idle()) return;
  pools.trim();
  graph_memory.trim();
  memory.forget_removed();
}

void Runtime::reset(int device) {
  graph_memory.reset(device);
  for (const Block& block : memory.blocks_of(device)) {
    if (block.origin == Block::Origin::variable) continue;
    memory.remove(block.address);
    pools.discharge(block);
    memory.unreserve(block, executor.idle());
  }
  std::erase_if(memory.peers,
                [&](auto pair) { return pair.first == device || pair.second == device; });
  captures.abandon_on(device);
  streams.remove_on(device);
  events.remove_on(device);
  arrays.remove_on(device);
  variables.reset(device);
  settings.erase(device);
  executor.sticky_error = cudaSuccess;
}

Simulator::Simulator(record::Recorder& recorder, Options options)
    : runtime_(std::make_unique<Runtime>(recorder, std::move(options))) {}

Simulator::~Simulator() = default;

void Simulator::add_kernel(const void* stub, Kernel kernel) {
  const Lock lock(runtime_->mutex);
  runtime_->kernels[stub] = {.kernel = std::make_shared<const Kernel>(std::move(kernel)),
                             .shared_bytes = limits::shared_bytes};
}

std::vector<Device> Simulator::devices() const {
  const cudaDeviceProp properties = properties_of(runtime_->options.device, 0);
  const Device device{.name = properties.name,
                      .copy_engines = properties.asyncEngineCount,
                      .concurrent_kernels = properties.concurrentKernels != 0,
                      .multiprocessors = properties.multiProcessorCount};
  return std::vector<Device>(runtime_->options.device_count, device);
}

bool Simulator::drain() {
  const CpuScope scope(CpuScope::Owner::harness);
  Lock lock(runtime_->mutex);
  runtime_->executor.drain(lock);
  runtime_->trim();
  return runtime_->executor.sticky_error == cudaSuccess;
}

void Simulator::close() {
  const CpuScope scope(CpuScope::Owner::harness);
  Lock lock(runtime_->mutex);
  runtime_->executor.close(lock);
}

void Simulator::abandon() { living = nullptr; }

void Simulator::recover() {
  const Lock lock(runtime_->mutex);
  runtime_->executor.sticky_error = cudaSuccess;
}

void advance(Nanos duration) {
  this_thread().unanswered = 0;
  pass_time(duration, Executor::Due::host_functions);
}

void sleep(Nanos duration) {
  ++this_thread().naps;
  pass_time(duration, Executor::Due::everything);
  // A loop that sleeps until another thread is done would otherwise run its clock far ahead.
  if (!solution_has_several_threads()) return;
  const CpuScope scope(CpuScope::Owner::harness);
  std::this_thread::sleep_for(std::chrono::nanoseconds(std::min(duration, millisecond)));
}

}  // namespace overlab::sim
