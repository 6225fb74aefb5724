#pragma once

#include <sanitizer.h>

#include <atomic>

#include "capture/exact/library/flags.h"
#include "capture/exact/library/launches.h"

namespace overlab::exact {

/// Feeds a Recorder from the Sanitizer API: calls from its callbacks, kernels' bytes from its
/// patches. Operations get no times. A process has one, made before its first CUDA call and kept to
/// the end.
class Subscriber {
 public:
  /// `folder` has the device code. Throws MachineError when the API refuses.
  Subscriber(record::Recorder::Options options, Nanos epoch, const std::filesystem::path& folder);

  record::Recorder& recorder() { return feed_.recorder(); }
  /// Waits for the kernels that are still running, and takes in their bytes.
  void finish();

 private:
  static void SANITIZERAPI called(void* self, Sanitizer_CallbackDomain domain,
                                  Sanitizer_CallbackId id, const void* details);
  record::Recorder::Options with_holds(record::Recorder::Options options);
  void enable(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id) const;
  std::vector<record::ApiFunction> enable_calls(Sanitizer_CallbackDomain domain) const;
  void on_resource(Sanitizer_CallbackId id, const void* details);
  void on_graph(Sanitizer_CallbackId id, const void* details);
  void enter(const record::ApiCall& call);
  void exit(const record::ApiCall& call);
  void learn_symbol(const record::ApiCall& call);
  void learn_allocations(const record::Recorder::State::Result& made);

  Flags flags_;
  record::CallFeed feed_;
  Footprints footprints_{feed_.recorder()};
  Modules modules_;
  Launches launches_;
  Sanitizer_SubscriberHandle handle_ = nullptr;
  std::vector<record::ApiFunction> runtime_;
  std::vector<record::ApiFunction> driver_;
  std::atomic<bool> ready_ = false;
};

}  // namespace overlab::exact
