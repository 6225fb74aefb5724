#pragma once

#include <cstddef>
#include <vector>

#include "capture/record/recorder.h"
#include "lab_api/round.h"

namespace overlab::runner {

/// One job, from before its setup until after its teardown. Its CUDA calls must be hidden.
class JobBuffers {
 public:
  /// Allocates the buffers that the driver owns. Throws MachineError.
  JobBuffers(const lab::JobInfo& info, record::Recorder& recorder);
  JobBuffers(const JobBuffers&) = delete;
  JobBuffers& operator=(const JobBuffers&) = delete;
  ~JobBuffers();

  const lab::JobInfo& info() const { return info_; }
  /// The Job that the solution is given.
  void* job() { return value_.get(); }

  std::vector<LabBuffer> describe();
  /// Fails the run unless setup left every buffer fit for the host to use.
  void require_usable();
  /// Overwrites what the calls of `last_round` wrote, so that no answer can be left over.
  void poison(const Phase& last_round);
  void prepare(const lab::Round& round);
  void copy_outputs(std::byte* destination);

 private:
  const lab::JobInfo& info_;
  record::Recorder& recorder_;
  lab::JobValue value_;
  lab::JobValue owned_;  ///< the driver's own pointers, whatever the solution does to its Job
};

}  // namespace overlab::runner
