#pragma once

#include <atomic>
#include <deque>

#include "capture/callbacks/host_functions.h"
#include "capture/record/inference.h"
#include "capture/record/state.h"

// A tool is called back at both ends of every runtime call, and of the driver calls that it makes
// in turn. Only a thread's outermost call is recorded. The inner ones are where a host function can
// be wrapped, and where the driver's handle for a kernel is seen.
namespace overlab::record {

/// CLOCK_MONOTONIC.
Nanos monotonic_time();

/// With the driver's, calls such as cudaGetLastError that order nothing are left out.
enum class Apis { runtime, runtime_and_driver };

/// What a callback's number stands for.
struct ApiFunction {
  std::string_view full_name;
  std::string_view name;
  bool in_driver = false;
  bool takes_host_function = false;
  bool takes_kernel = false;
  bool launches = false;
  bool takes_priority = false;
  bool gives_copied_nodes = false;  ///< it returns a graph whose nodes no call made
  bool gives_host_function = false;
  bool replaces_arguments = false;  ///< those that a kernel node owns

  /// `full_name` is as CUPTI spells it, with its version, and must stay alive.
  static ApiFunction named(std::string_view full_name, bool in_driver);
  /// Whether the feed must be told of its calls.
  bool is_needed(Apis apis) const;
};

/// One end of a call.
struct ApiCall {
  const ApiFunction& function;
  const void* params = nullptr;
  std::string_view symbol;  ///< of a launch's kernel
  Handle context = nullptr;
  int result = 0;

  /// From a CUpti_CallbackData or a Sanitizer_CallbackData.
  static ApiCall from(const ApiFunction& function, const auto& data, bool has_returned) {
    const bool has_result = has_returned && data.functionReturnValue != nullptr;
    return {.function = function,
            .params = data.functionParams,
            .symbol = function.launches && data.symbolName != nullptr ? data.symbolName : "",
            .context = data.context,
            .result = has_result ? *static_cast<const int*>(data.functionReturnValue) : 0};
  }
};

/// Feeds a Recorder from a tool's callbacks. A process has one.
class CallFeed {
 public:
  /// Sets the options that describe the device, and the clock, which counts from `epoch`.
  CallFeed(Recorder::Options options, Nanos epoch);

  Recorder& recorder() { return recorder_; }

  /// A child of fork cannot use CUDA, and may have inherited a lock that is held.
  static bool is_forked();
  /// How many calls the thread is inside of.
  static int depth();
  /// What is known so far of the thread's outermost call.
  static Seen& seen();

  void enter(const ApiCall& call);
  /// The result is empty for an inner call.
  Recorder::State::Result exit(const ApiCall& call);

  /// Fills in Trace::devices. The driver answers only once the program has started it.
  void learn_devices();

 private:
  Recorder::Options with_device(Recorder::Options options, Nanos epoch);
  void enter_driver(const ApiCall& call);
  Recorder::State::Result record(const ApiCall& call);
  Work infer(Launch launch);
  void learn_priorities();

  std::atomic<bool> knows_devices_ = false;
  std::atomic<int> greatest_priority_ = 0;
  std::atomic<int> least_priority_ = 0;
  std::function<void(Id)> after_call_;
  Recorder recorder_;
  std::deque<HostFunction> host_functions_;
  std::mutex inference_mutex_;
  Inference inference_;
};

}  // namespace overlab::record
