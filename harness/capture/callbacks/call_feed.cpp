#include "capture/callbacks/call_feed.h"

#include <pthread.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "capture/callbacks/driver.h"

namespace overlab::record {
namespace {

/// What is known of the calling thread's outermost call.
struct Current {
  int depth = 0;
  Handle context = nullptr;
  Seen seen;
  HostFunction* host_function = nullptr;
};
thread_local Current current;

bool forked = false;

/// Libraries make these calls by the million. Only a lab asks whether errors were checked.
bool is_chatter(std::string_view name) {
  return name == "cudaGetLastError" || name == "cudaPeekAtLastError" || name == "cudaGetDevice" ||
         name == "cudaStreamIsCapturing";
}

/// What only the driver can say about a graph's nodes, after a call that succeeded.
void follow_nodes(const ApiFunction& function, const void* params) {
  if (function.gives_host_function) HostFunction::withdraw(params);
  if (function.gives_copied_nodes) {
    current.seen.nodes = driver::graph_nodes(*decode(function.full_name, params).created);
  }
  if (function.replaces_arguments) {
    current.seen.arguments = driver::kernel_arguments(decode(function.full_name, params).node);
  }
}

}  // namespace

Nanos monotonic_time() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 * millisecond + time.tv_nsec;
}

ApiFunction ApiFunction::named(std::string_view full_name, bool in_driver) {
  const std::string_view name = decode(full_name, nullptr).name;
  const bool launches = name.find("Launch") != name.npos && name.find("Kernel") != name.npos;
  const bool kernel_node = name.ends_with("AddKernelNode") || name.ends_with("KernelNodeSetParams");
  const bool takes_priority =
      name.ends_with("CreateWithPriority") || name.ends_with("CtxStreamCreate") ||
      name.ends_with("StreamSetAttribute") || name.ends_with("NodeSetAttribute") ||
      name.find("LaunchKernelEx") != name.npos;
  return {.full_name = full_name,
          .name = name,
          .in_driver = in_driver,
          .takes_host_function = HostFunction::is_taken_by(name),
          .takes_kernel = launches || kernel_node || name.starts_with("cuKernel") ||
                          name.starts_with("cuOccupancy"),
          .launches = launches,
          .takes_priority = takes_priority,
          .gives_copied_nodes =
              name.ends_with("GraphClone") || name.ends_with("ChildGraphNodeGetGraph"),
          .gives_host_function = name.ends_with("HostNodeGetParams"),
          .replaces_arguments =
              name.ends_with("GraphKernelNodeSetParams") || name.ends_with("GraphNodeSetParams")};
}

bool ApiFunction::is_needed(Apis apis) const {
  if (!in_driver) return !name.starts_with("__") && (apis == Apis::runtime || !is_chatter(name));
  return takes_host_function || gives_host_function ||
         (apis == Apis::runtime_and_driver && is_decoded(name));
}

CallFeed::CallFeed(Recorder::Options options, Nanos epoch)
    : after_call_(options.after_call), recorder_(with_device(std::move(options), epoch)) {
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

bool CallFeed::is_forked() { return forked; }
int CallFeed::depth() { return current.depth; }
Seen& CallFeed::seen() { return current.seen; }

Recorder::Options CallFeed::with_device(Recorder::Options options, Nanos epoch) {
  options.clock = [epoch] { return monotonic_time() - epoch; };
  options.clamp_priority = [this](int priority) {
    return std::clamp(priority, greatest_priority_.load(), least_priority_.load());
  };
  options.variable_size = driver::variable_size;
  options.device_of = driver::device_of;
  options.loads_lazily = [] {
    static const bool lazily = driver::loads_lazily();
    return lazily;
  };
  options.describe = [this, given = std::move(options.describe)](const Launch& launch) {
    std::optional<Work> work = given ? given(launch) : std::nullopt;
    return work ? work : infer(launch);
  };
  return options;
}

void CallFeed::enter(const ApiCall& call) {
  const bool in_driver = call.function.in_driver;
  if (++current.depth == 1) {
    // The driver API chooses a device by its context.
    if (in_driver && call.context != current.context) {
      if (const auto device = driver::current_device()) recorder_.set_current_device(*device);
    }
    recorder_.enter(call.function.full_name, call.params, call.symbol);
    current = {.depth = 1, .context = in_driver ? call.context : nullptr};
  }
  if (in_driver) enter_driver(call);
}

void CallFeed::enter_driver(const ApiCall& call) {
  const ApiFunction& function = call.function;
  if (function.takes_kernel && current.seen.kernel == nullptr) {
    current.seen.kernel = decode(function.full_name, call.params).launch.function;
  }
  if (function.takes_host_function && !Recorder::Hidden::active()) {
    const auto lock = recorder_.lock();
    current.host_function = &host_functions_.emplace_back(recorder_.state());
    current.host_function->interpose(function.name, const_cast<void*>(call.params));
  }
}

Recorder::State::Result CallFeed::exit(const ApiCall& call) {
  Recorder::State::Result made;
  if (current.depth == 1) made = record(call);
  if (made.call != none && after_call_) {
    const Recorder::Hidden hidden;
    after_call_(made.call);
  }
  if (current.depth > 0) --current.depth;
  return made;
}

Recorder::State::Result CallFeed::record(const ApiCall& call) {
  learn_devices();
  if (call.function.takes_priority && call.result == 0) learn_priorities();
  if (call.result == 0) follow_nodes(call.function, call.params);
  // It owns nothing: `host_functions_` does.
  const Attachment host_function(Attachment(), current.host_function);
  auto made = recorder_.state().exit(call.result, host_function, current.seen);
  if (made.call == none) return made;

  const auto trace = recorder_.lock();
  const Call& row = trace->calls[made.call];
  for (Id id = row.first_operation; id < row.first_operation + row.operation_count; ++id) {
    const Attachment wrapper = recorder_.take_attachment(id);
    if (wrapper && trace->operations[id].kind == OperationKind::host_function) {
      static_cast<HostFunction*>(wrapper.get())->runs_as(id);
    }
  }
  return made;
}

Work CallFeed::infer(Launch launch) {
  const std::lock_guard lock(inference_mutex_);
  if (launch.symbol.empty()) launch.symbol = driver::kernel_symbol(current.seen.kernel);
  Work work = inference_.describe(
      launch, [] { return driver::parameter_sizes(current.seen.kernel); }, recorder_);
  const auto trace = recorder_.lock();
  const Id device = recorder_.current_device();
  const auto blocks = std::uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  work.narrow = device < trace->devices.size() &&
                std::cmp_less(blocks, trace->devices[device].multiprocessors);
  return work;
}

void CallFeed::learn_devices() {
  if (knows_devices_) return;
  std::vector<Device> devices = driver::devices();
  knows_devices_ = !devices.empty();
  if (knows_devices_) recorder_.lock()->devices = std::move(devices);
}

void CallFeed::learn_priorities() {
  if (const auto range = driver::priority_range()) {
    greatest_priority_ = range->first;
    least_priority_ = range->second;
  }
}

}  // namespace overlab::record
