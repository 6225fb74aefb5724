#include "capture/exact/library/subscriber.h"

#include <csignal>
#include <thread>

#include "base/error.h"
#include "capture/callbacks/driver.h"
#include "capture/exact/library/own_calls.h"

namespace overlab::exact {
namespace {

using record::ApiCall;
using record::ApiFunction;
using record::CallFeed;

struct Numbered {
  Sanitizer_CallbackId id;
  const char* name;
};

// The API numbers its callbacks as CUPTI does, and CUPTI's names say which version is meant.
constexpr Numbered runtime_functions[] = {
#include "runtime_callbacks.inc"
};
constexpr Numbered driver_functions[] = {
#include "driver_callbacks.inc"
};

/// Where the driver's copy inside the thread's outermost call read and wrote.
struct InnerCopy {
  std::uint64_t source = 0;
  std::uint64_t target = 0;
};
thread_local InnerCopy inner;

void require(SanitizerResult result, std::string_view what) {
  if (result == SANITIZER_SUCCESS) return;
  const char* reason = "an unknown error";
  sanitizerGetResultString(result, &reason);
  throw MachineError("the Sanitizer API could not " + std::string(what) + ": " + reason);
}

/// A kernel of ours waits while the ring is full, and the program's threads may all wait for it.
void keep_reading(Footprints* footprints) {
  using namespace std::chrono_literals;
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  while (true) std::this_thread::sleep_for(footprints->read() ? 200us : 2ms);
}

}  // namespace

Subscriber::Subscriber(record::Recorder::Options options, Nanos epoch,
                       const std::filesystem::path& folder)
    : feed_(with_holds(std::move(options)), epoch),
      modules_(folder / "patches.fatbin"),
      launches_(feed_.recorder(), modules_, footprints_, folder / "collect.fatbin") {
  recorder().lock()->exact = true;
  require(sanitizerSubscribe(&handle_, called, this), "attach");
  runtime_ = enable_calls(SANITIZER_CB_DOMAIN_RUNTIME_API);
  driver_ = enable_calls(SANITIZER_CB_DOMAIN_DRIVER_API);
  for (const auto id :
       {SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_FINISHED,
        SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, SANITIZER_CBID_RESOURCE_MODULE_LOADED,
        SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    enable(SANITIZER_CB_DOMAIN_RESOURCE, id);
  }
  enable(SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN);
  enable(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN);
  enable(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING);
  std::thread(keep_reading, &footprints_).detach();
  ready_ = true;
}

record::Recorder::Options Subscriber::with_holds(record::Recorder::Options options) {
  options.before_submit = [this](const record::Submission& next) {
    if (!flags_.may_be_next(recorder(), next)) return;
    const OwnCalls own;
    record::driver::hold_stream(next.handle, Flags::delay);
  };
  return options;
}

void Subscriber::enable(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id) const {
  require(sanitizerEnableCallback(1, handle_, domain, id), "watch the program");
}

std::vector<ApiFunction> Subscriber::enable_calls(Sanitizer_CallbackDomain domain) const {
  const bool in_driver = domain == SANITIZER_CB_DOMAIN_DRIVER_API;
  using Names = std::span<const Numbered>;
  std::vector<ApiFunction> functions;
  for (const auto& [id, name] : in_driver ? Names(driver_functions) : Names(runtime_functions)) {
    if (id >= functions.size()) functions.resize(id + 1);
    functions[id] = ApiFunction::named(name, in_driver);
    // An older library refuses the newest numbers.
    if (functions[id].is_needed(record::Apis::runtime_and_driver)) {
      sanitizerEnableCallback(1, handle_, domain, id);
    }
  }
  return functions;
}

void Subscriber::called(void* self, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                        const void* details) {
  Subscriber& subscriber = *static_cast<Subscriber*>(self);
  if (CallFeed::is_forked() || !subscriber.ready_) return;
  if (domain == SANITIZER_CB_DOMAIN_GRAPHS) return subscriber.on_graph(id, details);
  if (OwnCalls::active()) return;
  if (domain == SANITIZER_CB_DOMAIN_RESOURCE) return subscriber.on_resource(id, details);
  if (domain == SANITIZER_CB_DOMAIN_LAUNCH) {
    return subscriber.launches_.start(*static_cast<const Sanitizer_LaunchData*>(details), nullptr);
  }
  const bool in_driver = domain == SANITIZER_CB_DOMAIN_DRIVER_API;
  const ApiFunction& function = (in_driver ? subscriber.driver_ : subscriber.runtime_)[id];
  Sanitizer_CallbackData call = *static_cast<const Sanitizer_CallbackData*>(details);
  // For some of cuBLAS's launches this is no name, so the driver is asked where it can say.
  static const bool driver_gives_names = record::driver::find("cuFuncGetName") != nullptr;
  if (driver_gives_names) call.symbolName = nullptr;
  if (call.callbackSite == SANITIZER_API_ENTER) {
    subscriber.enter(ApiCall::from(function, call, false));
  } else {
    subscriber.exit(ApiCall::from(function, call, true));
  }
}

void Subscriber::on_resource(Sanitizer_CallbackId id, const void* details) {
  const auto* module = static_cast<const Sanitizer_ResourceModuleData*>(details);
  const auto* context = static_cast<const Sanitizer_ResourceContextData*>(details);
  if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED) {
    modules_.load(*module);
  } else if (id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
    modules_.unload(module->module);
  } else if (id == SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_FINISHED) {
    launches_.add_context(context->context);
  } else {
    launches_.remove_context(context->context);
    modules_.forget(context->context);
  }
}

void Subscriber::on_graph(Sanitizer_CallbackId id, const void* details) {
  if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING) {
    return launches_.forget_graph(static_cast<const Sanitizer_GraphExecData*>(details)->graphExec);
  }
  const auto& node = *static_cast<const Sanitizer_GraphNodeLaunchData*>(details);
  if (node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL) launches_.start_node(node);
}

void Subscriber::enter(const ApiCall& call) {
  feed_.enter(call);
  if (call.function.launches) launches_.prepare(call.context);
  if (CallFeed::depth() == 1) {
    inner = {};
    launches_.begin_call(call);
    if (call.function.name == "cudaDeviceReset") record::driver::wait_for_device();
  } else if (call.function.name.find("Memcpy") != std::string_view::npos) {
    const record::Request copy = record::decode(call.function.full_name, call.params);
    inner = {copy.source.address + copy.source.offset, copy.target.address + copy.target.offset};
  }
}

void Subscriber::exit(const ApiCall& call) {
  if (CallFeed::depth() != 1) {
    feed_.exit(call);
    return;
  }
  launches_.prepare(call.context);
  modules_.place_variables(footprints_);
  if (call.result == 0 && call.function.name.find("Symbol") != std::string_view::npos) {
    learn_symbol(call);
  }
  // So that what a wait has waited for has its bytes when the wait is recorded.
  footprints_.read();
  const auto made = feed_.exit(call);
  if (call.result == 0 && call.function.name.find("GraphInstantiate") != std::string_view::npos) {
    const record::Request request = record::decode(call.function.full_name, call.params);
    if (request.created != nullptr) launches_.add_graph(request);
  }
  learn_allocations(made);
  launches_.end_call(made);
}

void Subscriber::learn_symbol(const ApiCall& call) {
  const record::Request request = record::decode(call.function.full_name, call.params);
  if (request.verb == record::Verb::symbol_address) {
    footprints_.copy_variable(record::address_of(*request.created));
  }
  for (const auto& [side, address] :
       {std::pair(request.source, inner.source), std::pair(request.target, inner.target)}) {
    if (side.place != record::Side::Place::symbol || address == 0) continue;
    footprints_.copy_variable(address);
    const auto trace = recorder().lock();
    recorder().state().memory.add_symbol(reinterpret_cast<const void*>(side.address),
                                         address - side.offset, 0, recorder().current_device());
  }
}

void Subscriber::learn_allocations(const record::Recorder::State::Result& made) {
  if (made.call == none) return;
  const Call call = recorder().lock()->calls[made.call];
  const bool releases = call.kind == CallKind::release || call.kind == CallKind::release_async;
  if (call.memory != Memory::unknown && !releases) {
    footprints_.add_allocation(call.address, call.size, call.memory);
  }
  if (!made.launched) return;
  for (const record::Allocation& allocation : made.launched->allocations) {
    footprints_.add_allocation(allocation.address, allocation.size, allocation.memory);
  }
}

void Subscriber::finish() {
  if (footprints_.read()) launches_.wait_for_devices();
  footprints_.read();
}

}  // namespace overlab::exact
