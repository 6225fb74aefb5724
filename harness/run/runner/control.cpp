#include "run/runner/control.h"

#include <set>
#include <thread>

#include "run/runner/device_scope.h"
#include "run/runner/kernels.h"

namespace overlab::runner {
namespace {

bool waits(CallKind kind) {
  return kind == CallKind::device_sync || kind == CallKind::stream_sync ||
         kind == CallKind::event_sync || kind == CallKind::stream_query ||
         kind == CallKind::event_query;
}

bool bears_on_order(const Call& call) {
  return call.outcome == Outcome::ok && !call.captured && !call.in_host_function &&
         (call.operation_count > 0 || waits(call.kind) || call.kind == CallKind::event_record ||
          call.kind == CallKind::stream_wait);
}

bool is_copy(const Operation& operation) {
  return operation.kind != OperationKind::kernel && !on_host(operation.kind) &&
         operation.accesses.size() == 2;
}

bool is_memset(const Operation& operation) {
  return operation.kind == OperationKind::memset && operation.accesses.size() == 1;
}

void* pointer_to(const Access& access) { return reinterpret_cast<void*>(access.address); }

}  // namespace

/// The arguments that make the stand-in kernel last as long as a step's kernel, and be as wide.
struct Control::StandInLaunch {
  StandInLaunch(const void* stand_in, const Operation& kernel)
      : amount(kernel.is_declared() && !kernel.narrow ? std::max<lab::Size>(kernel.amount, 2) : 1),
        nominal(static_cast<double>(kernel.is_declared() ? kernel.nominal
                                                         : kernel.end - kernel.start)) {
    const unsigned block = std::min<lab::Size>(amount, 256);
    params.func = const_cast<void*>(stand_in);
    params.gridDim = dim3((amount + block - 1) / block);
    params.blockDim = dim3(block);
    params.kernelParams = arguments;
  }
  StandInLaunch(const StandInLaunch&) = delete;

  lab::Size amount;
  double nominal;
  void* arguments[2] = {&amount, &nominal};
  cudaKernelNodeParams params{};
};

Control::Control(Backend& backend, const lab::KernelInfo& stand_in, const Phase& round)
    : backend_(backend), stand_in_(stand_in.stub), mirror_(read(round)), buffers_(round.buffers) {
  const auto move = [&](std::uint64_t& address) {
    address = record::address_of(mirror_.at(address));
  };
  for (LabBuffer& buffer : buffers_) move(buffer.address);
  for (Step& step : steps_) {
    Operation& operation = step.operation;
    for (Access& access : operation.accesses) move(access.address);
    step.work.accesses = operation.accesses;
  }
  for (Line& line : lines_) {
    make_handles(line.call);
    if (line.call.kind == CallKind::graph_launch) line.graph = make_graph(line);
  }
}

Control::~Control() {
  for (const Line& line : lines_) {
    if (line.graph != nullptr) cudaGraphExecDestroy(line.graph);
  }
  for (const auto& [id, event] : events_) cudaEventDestroy(event);
  for (const auto& [id, stream] : streams_) {
    if (stream != cudaStreamLegacy) cudaStreamDestroy(stream);
  }
}

std::vector<Range> Control::read(const Phase& round) {
  const record::Recorder::Locked trace = backend_.recorder().lock();
  std::vector<Range> ranges;
  for (const LabBuffer& buffer : round.buffers) {
    ranges.push_back({buffer.address, buffer.address + buffer.size, buffer.memory});
  }
  for (Id id = round.first_call; id < round.end_call; ++id) {
    const Call& call = trace->calls[id];
    if (!bears_on_order(call)) continue;
    Line& line = lines_.emplace_back(Line{call});
    for (Id offset = 0; offset < call.operation_count; ++offset) {
      Operation operation = trace->operations[call.first_operation + offset];
      if (operation.is_guessed()) operation.accesses.clear();
      for (const Access& access : operation.accesses) {
        ranges.push_back({access.address, access.end(), access.memory, operation.device});
      }
      record::Work work{.name = std::string(trace->name(operation.name)),
                        .amount = operation.amount,
                        .nominal = operation.nominal,
                        .provenance = operation.provenance,
                        .narrow = operation.narrow};
      line.steps.push_back(&steps_.emplace_back(Step{this, std::move(operation), std::move(work)}));
    }
  }
  return ranges;
}

void Control::make_handles(const Call& call) {
  if (call.stream != none && !streams_.contains(call.stream)) {
    const Stream stream = backend_.recorder().lock()->streams[call.stream];
    cudaStream_t& handle = streams_[call.stream] = cudaStreamLegacy;
    const DeviceScope scope(stream.device);
    const bool blocking = stream.kind != StreamKind::non_blocking;
    if (stream.kind != StreamKind::legacy) {
      cudaStreamCreateWithPriority(&handle, blocking ? cudaStreamDefault : cudaStreamNonBlocking,
                                   stream.priority);
    }
  }
  if (call.kind == CallKind::event_record && !events_.contains(call.event)) {
    const DeviceScope scope(backend_.recorder().lock()->streams[call.stream].device);
    cudaEventCreateWithFlags(&events_[call.event], cudaEventDisableTiming);
  }
}

cudaGraphExec_t Control::make_graph(const Line& line) {
  const DeviceScope scope(line.call.device);
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  std::vector<cudaGraphNode_t> nodes;
  for (Step* step : line.steps) {
    const Operation& operation = step->operation;
    std::vector<cudaGraphNode_t> after;
    for (const Id id : operation.after) after.push_back(nodes[id - line.call.first_operation]);
    cudaGraphNode_t& node = nodes.emplace_back();
    if (operation.kind == OperationKind::kernel) {
      const StandInLaunch launch(stand_in_, operation);
      const Kernels::Disguise disguise(step->work);
      cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &launch.params);
    } else if (is_copy(operation)) {
      cudaGraphAddMemcpyNode1D(&node, graph, after.data(), after.size(),
                               pointer_to(operation.accesses[1]), pointer_to(operation.accesses[0]),
                               operation.amount, cudaMemcpyDefault);
    } else if (operation.kind == OperationKind::host_function) {
      const cudaHostNodeParams params{do_host_work, step};
      cudaGraphAddHostNode(&node, graph, after.data(), after.size(), &params);
    } else {
      cudaGraphAddEmptyNode(&node, graph, after.data(), after.size());
    }
  }
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  cudaGraphDestroy(graph);
  return executable;
}

void Control::replay() {
  turn_ = 0;
  std::set<Id> threads;
  for (const Line& line : lines_) threads.insert(line.call.thread);
  if (threads.size() == 1) return replay_thread(*threads.begin());
  std::vector<std::jthread> running;
  for (const Id thread : threads) running.emplace_back([this, thread] { replay_thread(thread); });
}

void Control::replay_thread(Id thread) {
  for (std::size_t index = 0; index < lines_.size(); ++index) {
    const Line& line = lines_[index];
    if (line.call.thread != thread) continue;
    while (turn_ != index) std::this_thread::yield();
    // A call that takes time holds back its own thread only.
    const bool slow = waits(line.call.kind) || line.call.kind == CallKind::host_work;
    if (slow) ++turn_;
    replay_line(line);
    if (!slow) ++turn_;
  }
}

void Control::replay_line(const Line& line) {
  const Call& call = line.call;
  std::optional<DeviceScope> scope;
  if (call.device != backend_.recorder().current_device()) scope.emplace(call.device);
  const cudaStream_t stream = call.stream == none ? nullptr : streams_.at(call.stream);
  // An event that this round never records orders nothing in it.
  const auto event = events_.find(call.event);
  switch (call.kind) {
    case CallKind::graph_launch:
      cudaGraphLaunch(line.graph, stream);
      break;
    case CallKind::event_record:
      cudaEventRecord(event->second, stream);
      break;
    case CallKind::stream_wait:
      if (event != events_.end()) cudaStreamWaitEvent(stream, event->second, 0);
      break;
    case CallKind::event_sync:
    case CallKind::event_query:
      if (event != events_.end()) cudaEventSynchronize(event->second);
      break;
    case CallKind::stream_sync:
    case CallKind::stream_query:
      cudaStreamSynchronize(stream);
      break;
    case CallKind::device_sync:
      cudaDeviceSynchronize();
      break;
    default:
      for (Step* step : line.steps) submit(*step, stream, call.kind == CallKind::blocking_copy);
  }
}

void Control::submit(Step& step, cudaStream_t stream, bool blocking) {
  const Operation& operation = step.operation;
  if (operation.kind == OperationKind::kernel) {
    const StandInLaunch launch(stand_in_, operation);
    const Kernels::Disguise disguise(step.work);
    const cudaKernelNodeParams& params = launch.params;
    cudaLaunchKernel(params.func, params.gridDim, params.blockDim, params.kernelParams, 0, stream);
  } else if (operation.kind == OperationKind::host_work) {
    do_host_work(&step);
  } else if (operation.kind == OperationKind::host_function) {
    cudaLaunchHostFunc(stream, do_host_work, &step);
  } else if (is_memset(operation)) {
    cudaMemsetAsync(pointer_to(operation.accesses[0]), 0, operation.accesses[0].size, stream);
  } else if (is_copy(operation)) {
    cudaMemcpyAsync(pointer_to(operation.accesses[1]), pointer_to(operation.accesses[0]),
                    operation.amount, cudaMemcpyDefault, stream);
    if (blocking) cudaStreamSynchronize(stream);
  }
}

void Control::do_host_work(void* step) {
  const auto& [control, operation, work] = *static_cast<Step*>(step);
  Backend& backend = control->backend_;
  backend.recorder().host_work(work,
                               [&backend, time = work.nominal] { backend.occupy(time, [] {}); });
}

}  // namespace overlab::runner
