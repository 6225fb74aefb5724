#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <deque>
#include <map>
#include <vector>

#include "run/runner/backend.h"
#include "run/runner/ranges.h"

namespace overlab::runner {

/// The harness's own memory, laid out like the memory that a round touched. Its CUDA calls must be
/// hidden.
class Mirror {
 public:
  /// Throws MachineError when memory runs out.
  explicit Mirror(std::vector<Range> ranges);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror();

  /// What stands in for an address inside one of the ranges.
  void* at(std::uint64_t address) const;

 private:
  std::vector<Range> ranges_;
  std::vector<void*> copies_;
};

/// Submits a recorded round again, in its order and from as many threads, but with the harness's
/// own streams, memory and kernel, and with none of the host's pauses. If this overlaps and the
/// solution does not, the device is not to blame.
class Control {
 public:
  /// Makes all that the replay needs. CUDA calls must be hidden here and in the destructor.
  Control(Backend& backend, const lab::KernelInfo& stand_in, const Phase& round);
  Control(const Control&) = delete;
  Control& operator=(const Control&) = delete;
  ~Control();

  /// The mirrors of the job's buffers.
  const std::vector<LabBuffer>& buffers() const { return buffers_; }

  void replay();

 private:
  /// An operation, with its accesses moved to the mirror.
  struct Step {
    Control* control;
    Operation operation;
    record::Work work;
  };
  struct Line {
    Call call;
    std::vector<Step*> steps;
    cudaGraphExec_t graph = nullptr;
  };
  struct StandInLaunch;

  std::vector<Range> read(const Phase& round);
  void make_handles(const Call& call);
  cudaGraphExec_t make_graph(const Line& line);
  void replay_thread(Id thread);
  void replay_line(const Line& line);
  void submit(Step& step, cudaStream_t stream, bool blocking);
  static void do_host_work(void* step);

  Backend& backend_;
  const void* stand_in_;
  std::deque<Step> steps_;
  std::vector<Line> lines_;
  Mirror mirror_;
  std::vector<LabBuffer> buffers_;
  std::map<Id, cudaStream_t> streams_;
  std::map<Id, cudaEvent_t> events_;
  std::atomic<std::size_t> turn_ = 0;  ///< the line that is next to begin
};

}  // namespace overlab::runner
