#include "run/runner/delays.h"

#include "run/runner/device_scope.h"

namespace overlab::runner {

void Delays::begin(const Request& request, const lab::KernelInfo& hold,
                   record::Recorder& recorder) {
  const std::lock_guard lock(mutex_);
  request_ = request;
  hold_ = hold.stub;
  recorder_ = &recorder;
  deadline_ = recorder.now() + request.delay;
  held_streams_.clear();
  occurrences_ = 0;
}

void Delays::end() {
  const std::lock_guard lock(mutex_);
  request_.delay = 0;
}

Nanos Delays::delay_for(const record::Submission& submission) {
  if (request_.delay == 0 || submission.stream == none) return 0;
  if (request_.phase == PhaseKind::witness) {
    const bool chosen = submission.site == request_.site && occurrences_++ == request_.occurrence;
    return chosen ? request_.delay : 0;
  }
  return held_streams_.insert(submission.stream).second ? deadline_ - recorder_->now() : 0;
}

void Delays::before_submit(const record::Submission& submission) {
  // Held until the spin is queued, so that another thread's work cannot slip in ahead of it.
  const std::lock_guard lock(mutex_);
  const Nanos delay = delay_for(submission);
  if (delay <= 0) return;
  const Id device = recorder_->lock()->streams[submission.stream].device;
  const DeviceScope scope(device);
  auto nanoseconds = static_cast<lab::Size>(delay);
  bool until_deadline = request_.phase == PhaseKind::delayed;
  void* arguments[] = {&nanoseconds, &until_deadline};
  cudaLaunchKernel(hold_, dim3(1), dim3(1), arguments, 0,
                   static_cast<cudaStream_t>(const_cast<void*>(submission.handle)));
}

}  // namespace overlab::runner
