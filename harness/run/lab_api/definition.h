#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lab_api/work.h"

// What a built driver hands to the harness. Drivers fill it in through builder.h.
namespace overlab::lab {

/// The function that every driver exports. Its number changes with the layout of these types.
constexpr const char* entry_symbol = "overlab_driver_2";

/// The solution's three functions, by their symbols.
enum class Entry { setup, run, teardown };
constexpr const char* entry_names[] = {"setup", "run", "teardown"};
constexpr const char* entry_symbols[] = {"_Z5setupR3Job", "_Z3runRK3Job", "_Z8teardownR3Job"};

struct KernelInfo {
  std::string name;
  const void* stub;
  std::vector<std::size_t> parameter_sizes;
  /// `arguments` points at each parameter's value, as in cudaLaunchKernel.
  Work (*work)(Size threads, void* const* arguments);
  void (*run_on_host)(Secret secret, Size amount, void* const* arguments);
};

/// Who allocates a buffer: the solution's `setup`, or the driver, before `setup` is called.
enum class Owner { solution, driver_pageable, driver_pinned };

enum class Number { floating, signed_integer, unsigned_integer };

struct BufferInfo {
  std::string name;
  std::size_t offset;  ///< of its pointer in Job
  Size elements;
  Size element_bytes;  ///< 4 or 8
  Number number;
  bool output;
  Owner owner;
  double relative_tolerance = 0;
  double absolute_tolerance = 0;

  bool is_wide() const { return element_bytes == 8; }
  Size bytes() const { return elements * element_bytes; }
  /// Its room where buffers lie one after another, each aligned for any element.
  Size padded_bytes() const { return (bytes() + 7) / 8 * 8; }
};

enum class StepKind { upload, download, kernel, host_function, host_work };

struct StepInfo {
  StepKind kind;
  std::string name;
  Size amount;
  double nominal;
  bool narrow;
  int device;
  std::vector<std::size_t> after;
};

struct JobInfo {
  std::string label;
  int chunks;
  bool full = false;
  bool may_fail = false;
  std::vector<std::max_align_t> value;  ///< holds the Job
  std::vector<BufferInfo> buffers;
  std::vector<StepInfo> plan;
  /// Fills the outputs of a Job whose inputs are set.
  std::function<void(const void* job, Secret secret)> expect;
  std::string result_meaning;
  std::vector<double> results;  ///< what `run` may return; empty when that is not judged
};

/// What every kernel reads, from one variable on each device.
struct DeviceState {
  Secret secret;
  float time_scale;  ///< this device's copy time over the model's
  int multiprocessors;
  int threads_per_multiprocessor;
  int blocks_per_multiprocessor;
  unsigned long long deadline;  ///< of a delayed round; 0 until its first hold sets it
};

/// What a lab's host functions ask of the program that runs them.
class Services {
 public:
  /// Runs `body`, and takes as long as `work` says.
  virtual void host_work(const char* name, const Work& work,
                         const std::function<void(Secret)>& body) = 0;
  virtual void report(const char* name, double value) = 0;

 protected:
  ~Services() = default;
};

struct Definition {
  int devices = 1;
  std::vector<KernelInfo> kernels;
  std::deque<JobInfo> jobs;
  /// The harness's own kernels travel with each driver, so that only drivers need nvcc.
  KernelInfo hold;      ///< (Size nanoseconds, bool until_deadline): keeps a stream waiting
  KernelInfo stand_in;  ///< (Size amount, double nominal): fills the device as a lab's kernel does
  const void* device_state = nullptr;  ///< the symbol of the DeviceState
  Services** services = nullptr;       ///< set before the solution is entered
  /// Calls one of the solution's functions, and gives what it returned, if anything.
  std::optional<double> (*enter)(Entry entry, void* function, void* job) = nullptr;
};

/// A copy of a Job, whose buffers can be reached without knowing its type.
class JobValue {
 public:
  explicit JobValue(const JobInfo& info) : storage_(info.value) {}

  void* get() { return storage_.data(); }

  void* address(const BufferInfo& buffer) {
    void* pointer = nullptr;
    std::memcpy(&pointer, static_cast<char*>(get()) + buffer.offset, sizeof pointer);
    return pointer;
  }
  void set_address(const BufferInfo& buffer, const void* pointer) {
    std::memcpy(static_cast<char*>(get()) + buffer.offset, &pointer, sizeof pointer);
  }

 private:
  std::vector<std::max_align_t> storage_;
};

}  // namespace overlab::lab
