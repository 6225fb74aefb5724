#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "app/staff/grading/grade.h"
#include "judge/course/course.h"
#include "run/check/check.h"

namespace overlab::grading {

/// The cores that this process may use: its affinity, within its control group's quota.
int usable_cores();

/// The cores and GPUs that we were given, shared between the threads that grade.
class Machine {
 public:
  /// Throws MachineError if the toolkit, the GPU or the sandbox is not there.
  Machine(const GradeRequest& request, const Course& course);
  /// For a caller that has settled the sandbox itself, in `options`.
  Machine(const GradeRequest& request, check::Options options);

  /// Compiles at once, then waits for a place to run.
  check::Checked check(const Lab& lab, const check::Submission& submission);

  /// Enough threads to keep every core compiling while others wait for a GPU.
  int useful_threads() const;

 private:
  struct Device {
    std::string uuid;  ///< empty for the simulator
    int free = 0;      ///< how many more runners it takes
  };
  class Seat;

  check::Checked check_program_on_gpu(const Lab& lab, const check::Submission& submission);

  check::Options options_;
  std::vector<Device> devices_;
  std::atomic<int> in_hand_ = 0;              ///< submissions that are being compiled or run
  std::atomic<std::size_t> next_device_ = 0;  ///< whole programs take the GPUs in turn
  std::mutex mutex_;                          ///< for `Device::free`
  std::condition_variable freed_;
  std::shared_mutex company_;  ///< shared by runners, but for one that must have the GPUs to itself
};

}  // namespace overlab::grading
