// CUPTI calls back at both ends of every runtime call, and of the driver calls that it makes in
// turn. Only a thread's outermost call is recorded. The inner ones are where a host function can
// be wrapped, and where the driver's handle for a kernel is seen.
#include "capture/cupti/tracer.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

#include "capture/cupti/activity.h"
#include "capture/cupti/driver.h"
#include "capture/cupti/host_functions.h"
#include "capture/record/inference.h"

namespace overlab::record {
namespace {

/// What is known of the calling thread's outermost call.
struct Current {
  int depth = 0;
  CUcontext context = nullptr;
  Seen seen;
  HostFunction* host_function = nullptr;
};
thread_local Current current;

/// A child of fork cannot use CUDA, and may have inherited a lock that is held.
bool forked = false;

/// What a callback's number stands for.
struct Function {
  std::string_view full_name;
  std::string_view name;
  bool takes_host_function = false;
  bool takes_kernel = false;
  bool launches = false;
  bool takes_priority = false;
  bool gives_copied_nodes = false;  ///< it returns a graph whose nodes no call made
  bool gives_host_function = false;
  bool replaces_arguments = false;  ///< those that a kernel node owns
};

Function function_named(std::string_view full_name) {
  const std::string_view name = decode(full_name, nullptr).name;
  const bool launches = name.find("Launch") != name.npos && name.find("Kernel") != name.npos;
  const bool kernel_node = name.ends_with("AddKernelNode") || name.ends_with("KernelNodeSetParams");
  const bool takes_priority =
      name.ends_with("CreateWithPriority") || name.ends_with("CtxStreamCreate") ||
      name.ends_with("StreamSetAttribute") || name.ends_with("NodeSetAttribute") ||
      name.find("LaunchKernelEx") != name.npos;
  return {.full_name = full_name,
          .name = name,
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

/// Libraries make these calls by the million. Only a lab asks whether errors were checked.
bool is_chatter(std::string_view name) {
  return name == "cudaGetLastError" || name == "cudaPeekAtLastError" || name == "cudaGetDevice" ||
         name == "cudaStreamIsCapturing";
}

/// Holds CUPTI's one subscription.
struct Subscription {
  CUpti_SubscriberHandle handle = nullptr;

  Subscription(CUpti_CallbackFunc callback, void* data) {
    require(cuptiSubscribe(&handle, callback, data), "attach");
  }
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() { cuptiUnsubscribe(handle); }
};

}  // namespace

class Tracer::Subscriber {
 public:
  Subscriber(Recorder::Options options, Apis apis, Nanos epoch)
      : recorder_(with_device(std::move(options), epoch)), activity_(epoch) {
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    runtime_ = enable(CUPTI_CB_DOMAIN_RUNTIME_API, [&](const Function& function) {
      return !function.name.starts_with("__") &&
             (apis == Apis::runtime || !is_chatter(function.name));
    });
    driver_ = enable(CUPTI_CB_DOMAIN_DRIVER_API, [&](const Function& function) {
      return function.takes_host_function || function.gives_host_function ||
             (apis == Apis::runtime_and_driver && is_decoded(function.name));
    });
    for (const auto id :
         {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED}) {
      require(cuptiEnableCallback(1, subscription_.handle, CUPTI_CB_DOMAIN_RESOURCE, id),
              "watch graphs");
    }
    ready_ = true;
  }

  ~Subscriber() { ready_ = false; }

  Recorder& recorder() { return recorder_; }

  void flush(bool forced) {
    Activity::Batch batch = activity_.take(forced);
    learn_devices();
    const auto trace = recorder_.lock();
    trace->dropped_records += batch.dropped;
    timings_.apply(std::move(batch.timings));
  }

 private:
  Recorder::Options with_device(Recorder::Options options, Nanos epoch) {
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

  std::vector<Function> enable(CUpti_CallbackDomain domain,
                               const std::function<bool(const Function&)>& wanted) const {
    const CUpti_CallbackId count = domain == CUPTI_CB_DOMAIN_RUNTIME_API
                                       ? CUpti_CallbackId{CUPTI_RUNTIME_TRACE_CBID_SIZE}
                                       : CUpti_CallbackId{CUPTI_DRIVER_TRACE_CBID_SIZE};
    // The library may be newer than its header, and know more functions.
    std::vector<Function> functions(count + 256);
    for (CUpti_CallbackId id = 1; id < functions.size(); ++id) {
      const char* name = nullptr;
      if (cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
      functions[id] = function_named(name);
      if (wanted(functions[id])) cuptiEnableCallback(1, subscription_.handle, domain, id);
    }
    return functions;
  }

  static void CUPTIAPI called(void* data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void* details) {
    Subscriber& self = *static_cast<Subscriber*>(data);
    if (forked || !self.ready_) return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      const void* graph = static_cast<const CUpti_ResourceData*>(details)->resourceDescriptor;
      self.node_made(id, *static_cast<const CUpti_GraphData*>(graph));
      return;
    }
    const bool in_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
    const Function& function = (in_driver ? self.driver_ : self.runtime_)[id];
    const auto& call = *static_cast<const CUpti_CallbackData*>(details);
    if (call.callbackSite == CUPTI_API_ENTER) {
      if (++current.depth == 1) self.enter(function, call, in_driver);
      if (in_driver) self.enter_driver(function, call);
    } else if (current.depth > 0) {
      if (current.depth == 1) self.exit(function, call);
      --current.depth;
    }
  }

  void node_made(CUpti_CallbackId id, const CUpti_GraphData& graph) {
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
      activity_.note_clone(graph.node, graph.originalNode);
    } else {
      current.seen.node = {graph.node, Activity::tag_of(graph.node)};
    }
  }

  static std::string_view symbol_of(const Function& function, const CUpti_CallbackData& call) {
    return function.launches && call.symbolName != nullptr ? call.symbolName : "";
  }

  void enter(const Function& function, const CUpti_CallbackData& call, bool in_driver) {
    // The driver API chooses a device by its context.
    if (in_driver && call.context != current.context) {
      if (const auto device = driver::current_device()) recorder_.set_current_device(*device);
    }
    recorder_.enter(function.full_name, call.functionParams, symbol_of(function, call));
    current = {.depth = 1, .context = in_driver ? call.context : nullptr};
    if (function.name == "cudaDeviceReset") {
      driver::wait_for_device();
      flush(true);
    }
  }

  void enter_driver(const Function& function, const CUpti_CallbackData& call) {
    if (function.takes_kernel && current.seen.kernel == nullptr) {
      current.seen.kernel = decode(function.full_name, call.functionParams).launch.function;
    }
    if (function.takes_host_function && !Recorder::Hidden::active()) {
      const auto lock = recorder_.lock();
      current.host_function = &host_functions_.emplace_back(recorder_.state());
      current.host_function->interpose(function.name, const_cast<void*>(call.functionParams));
    }
  }

  void exit(const Function& function, const CUpti_CallbackData& call) {
    const int result = call.functionReturnValue != nullptr
                           ? *static_cast<const int*>(call.functionReturnValue)
                           : 0;
    learn_devices();
    if (function.takes_priority && result == 0) learn_priorities();
    if (result == 0) follow_nodes(function, call.functionParams);
    // It owns nothing: `host_functions_` does.
    const Attachment host_function(Attachment(), current.host_function);
    auto made = recorder_.state().exit(result, host_function, current.seen);
    if (made.call == none) return;

    const auto trace = recorder_.lock();
    const Call& row = trace->calls[made.call];
    for (Id id = row.first_operation; id < row.first_operation + row.operation_count; ++id) {
      if (trace->operations[id].kind != OperationKind::host_function) continue;
      const Attachment wrapper = recorder_.take_attachment(id);
      if (wrapper) static_cast<HostFunction*>(wrapper.get())->runs_as(id);
    }
    timings_.expect(call.correlationId, std::move(made), symbol_of(function, call));
  }

  /// What only the driver can say about a graph's nodes, after a call that succeeded.
  static void follow_nodes(const Function& function, const void* params) {
    if (function.gives_host_function) HostFunction::withdraw(params);
    if (function.gives_copied_nodes) {
      current.seen.nodes = driver::graph_nodes(*decode(function.full_name, params).created);
    }
    if (function.replaces_arguments) {
      current.seen.arguments = driver::kernel_arguments(decode(function.full_name, params).node);
    }
  }

  Work infer(Launch launch) {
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

  /// The driver answers only once the program has started it.
  void learn_devices() {
    if (knows_devices_) return;
    std::vector<Device> devices = driver::devices();
    knows_devices_ = !devices.empty();
    if (knows_devices_) recorder_.lock()->devices = std::move(devices);
  }

  void learn_priorities() {
    if (const auto range = driver::priority_range()) {
      greatest_priority_ = range->first;
      least_priority_ = range->second;
    }
  }

  std::atomic<bool> ready_ = false;
  std::atomic<bool> knows_devices_ = false;
  std::atomic<int> greatest_priority_ = 0;
  std::atomic<int> least_priority_ = 0;
  Recorder recorder_;
  Timings timings_{recorder_.state()};
  std::deque<HostFunction> host_functions_;
  std::mutex inference_mutex_;
  Inference inference_;
  std::vector<Function> runtime_;
  std::vector<Function> driver_;
  Subscription subscription_{called, this};
  Activity activity_;
};

Tracer::Tracer(Recorder::Options options, Apis apis, Nanos epoch)
    : subscriber_(std::make_unique<Subscriber>(std::move(options), apis,
                                               epoch != 0 ? epoch : monotonic_time())) {}

Tracer::~Tracer() = default;

Recorder& Tracer::recorder() { return subscriber_->recorder(); }
void Tracer::flush() { subscriber_->flush(true); }
void Tracer::flush_finished() { subscriber_->flush(false); }

}  // namespace overlab::record
