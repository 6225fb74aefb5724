#include "capture/cupti/tracer.h"

#include <atomic>
#include <utility>

#include "capture/callbacks/driver.h"
#include "capture/cupti/activity.h"

namespace overlab::record {
namespace {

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
      : apis_(apis), feed_(std::move(options), epoch), activity_(epoch) {
    runtime_ = enable(CUPTI_CB_DOMAIN_RUNTIME_API, apis);
    driver_ = enable(CUPTI_CB_DOMAIN_DRIVER_API, apis);
    for (const auto id :
         {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED}) {
      require(cuptiEnableCallback(1, subscription_.handle, CUPTI_CB_DOMAIN_RESOURCE, id),
              "watch graphs");
    }
    ready_ = true;
  }

  ~Subscriber() { ready_ = false; }

  Recorder& recorder() { return feed_.recorder(); }

  void flush(bool forced) {
    Activity::Batch batch = activity_.take(forced);
    feed_.learn_devices();
    const auto trace = recorder().lock();
    trace->dropped_records += batch.dropped;
    timings_.apply_migrations(std::move(batch.migrations));
    timings_.apply(std::move(batch.timings));
  }

 private:
  std::vector<ApiFunction> enable(CUpti_CallbackDomain domain, Apis apis) const {
    const bool in_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
    const CUpti_CallbackId count = in_driver ? CUpti_CallbackId{CUPTI_DRIVER_TRACE_CBID_SIZE}
                                             : CUpti_CallbackId{CUPTI_RUNTIME_TRACE_CBID_SIZE};
    // The library may be newer than its header, and know more functions.
    std::vector<ApiFunction> functions(count + 256);
    for (CUpti_CallbackId id = 1; id < functions.size(); ++id) {
      const char* name = nullptr;
      if (cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
      functions[id] = ApiFunction::named(name, in_driver);
      if (functions[id].is_needed(apis)) cuptiEnableCallback(1, subscription_.handle, domain, id);
    }
    return functions;
  }

  static void CUPTIAPI called(void* data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void* details) {
    Subscriber& self = *static_cast<Subscriber*>(data);
    if (CallFeed::is_forked() || !self.ready_) return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      const void* graph = static_cast<const CUpti_ResourceData*>(details)->resourceDescriptor;
      self.node_made(id, *static_cast<const CUpti_GraphData*>(graph));
      return;
    }
    const auto& functions = domain == CUPTI_CB_DOMAIN_DRIVER_API ? self.driver_ : self.runtime_;
    const auto& call = *static_cast<const CUpti_CallbackData*>(details);
    if (call.callbackSite == CUPTI_API_ENTER) {
      self.enter(ApiCall::from(functions[id], call, false));
    } else {
      self.exit(ApiCall::from(functions[id], call, true), call.correlationId);
    }
  }

  void node_made(CUpti_CallbackId id, const CUpti_GraphData& graph) {
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
      activity_.note_clone(graph.node, graph.originalNode);
    } else {
      CallFeed::seen().node = {graph.node, Activity::tag_of(graph.node)};
    }
  }

  void enter(const ApiCall& call) {
    feed_.enter(call);
    if (CallFeed::depth() == 1 && call.function.name == "cudaDeviceReset") {
      driver::wait_for_device();
      flush(true);
    }
  }

  void exit(const ApiCall& call, std::uint32_t correlation) {
    auto made = feed_.exit(call);
    if (made.call == none) return;
    const bool lacks_migrations = apis_ == Apis::runtime_and_driver && call.result == 0 &&
                                  call.function.name.ends_with("llocManaged") &&
                                  !Activity::watch_migrations();
    const auto lock = recorder().lock();
    if (lacks_migrations)
      recorder().state().rows.add_limit("CUPTI gives no page migrations on this machine.");
    timings_.expect(correlation, std::move(made), call.symbol);
  }

  const Apis apis_;
  std::atomic<bool> ready_ = false;
  CallFeed feed_;
  Timings timings_{feed_.recorder().state()};
  std::vector<ApiFunction> runtime_;
  std::vector<ApiFunction> driver_;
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
