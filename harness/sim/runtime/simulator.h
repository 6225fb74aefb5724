#pragma once

#include <vector_types.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/device.h"
#include "sim/runtime/engine_time.h"
#include "sim/runtime/refusal.h"

namespace overlab::record {
class Recorder;
}

namespace overlab::sim {

class Bookkeeper;
class Runtime;

/// A lab's definition of a kernel, which is run in place of its code. Both functions take arguments
/// as cudaLaunchKernel does.
struct Kernel {
  std::vector<std::size_t> argument_sizes;
  /// Fills `accesses` (their `memory` is not read), `nominal` and `narrow`. Called at the launch,
  /// with the pointers that the program passed. It makes no CUDA call.
  std::function<Operation(void** arguments, dim3 grid, dim3 block)> describe;
  /// Does the whole grid's work. Called later, on any thread, with each device pointer replaced by
  /// one that the host can use. It makes no CUDA call. Empty for a kernel that only takes time.
  std::function<void(void** arguments, dim3 grid, dim3 block)> body;
};

/// What becomes of a launch that is in order. A refusal is cudaErrorLaunchOutOfResources, and a
/// fault cudaErrorIllegalAddress.
enum class LaunchFate : std::uint8_t { runs, refused, faults };

struct Options {
  model::DeviceModel device;
  int device_count = 1;
  /// Told of what the simulator will not guess at. It makes no CUDA call. If it returns, the call
  /// or the kernel fails with cudaErrorNotSupported.
  std::function<void(const Unsupported&)> unsupported;
  /// Asked at each launch, to try a program's handling of errors. By default every one runs.
  std::function<LaunchFate()> launch_fate;
  /// The most warp instructions that the program's own kernels may take, all together.
  std::uint64_t budget = std::uint64_t{1} << 32;
  /// The part of it for launches that the host repeats after waiting for the like.
  std::uint64_t budget_for_loops = budget;
  EngineTime* engine_time = nullptr;
  /// How many freed blocks a pool holds back. A GPU hands the last one out again at once.
  std::size_t resting_pool_blocks = 0;
  Bookkeeper* bookkeeper = nullptr;  ///< for a program that is being graded
};

/// For a library that stands in for CUDA's runtime, and sets up no more than its process needs.
struct ProcessHooks {
  void (*has_device_code)() = nullptr;
  void (*calls_cuda)() = nullptr;  ///< a call finds no Simulator
};
inline ProcessHooks process_hooks;

/// The CUDA runtime on the CPU. A program that links this library exports the runtime's functions
/// (exports.list); they work while a Simulator lives, and only one may live at a time.
///
/// The recorder watches it as it watches a GPU. Calls that the recorder hides take effect and take
/// device time like any others, so the harness uses the same CUDA code on both back ends.
class Simulator {
 public:
  Simulator(record::Recorder& recorder, Options options);
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  ~Simulator();

  /// `stub` is the kernel's address as the host sees it.
  void add_kernel(const void* stub, Kernel kernel);

  /// For Trace::devices.
  std::vector<Device> devices() const;

  /// Waits for every device, unrecorded and even after a sticky error. Then it gives the recorder
  /// every operation's times, and moves every thread's clock up to the latest. False after a
  /// sticky error.
  bool drain();
  /// The program is ending. Like `drain`, but host functions that are not due yet never run.
  void close();
  /// In the child of a fork, which lacks the simulator's threads: every call fails from now on.
  static void abandon();
  /// Forgets a sticky error, as no GPU can.
  void recover();

 private:
  std::unique_ptr<Runtime> runtime_;
};

/// The calling thread's virtual time. In a host function it starts at that operation's start.
Nanos now();
/// The thread spends this long on work of its own.
void advance(Nanos duration);
/// The thread sleeps this long: host functions that fall due meanwhile run, as they would on a GPU.
void sleep(Nanos duration);

/// While it lives, says whose CPU time this thread is using. The solution's moves the clock, where
/// a stretch between two calls is long enough to matter; the harness's, the default, never does.
/// New threads and host functions start as the thread that made or queued them was.
class CpuScope {
 public:
  enum class Owner : std::uint8_t { harness, solution };

  explicit CpuScope(Owner owner);
  CpuScope(const CpuScope&) = delete;
  CpuScope& operator=(const CpuScope&) = delete;
  ~CpuScope();

 private:
  Owner outer_;
};

}  // namespace overlab::sim
