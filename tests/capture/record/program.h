#pragma once

#include <cupti.h>
#include <gtest/gtest.h>

#include "capture/record/recorder.h"
#include "model/format/file.h"

namespace overlab::record {

/// A made-up CUDA program. Its calls pass CUPTI's own structs, so their layouts are tested too.
class Program : public testing::Test {
 protected:
  Program() : recorder_(options()) {}

  void TearDown() override { validate_trace(trace(), "the trace"); }

  template <typename Params>
  Id call(std::string_view name, const Params& params, int result = 0, Attachment attachment = {}) {
    recorder_.enter(name, &params);
    return recorder_.exit(result, std::move(attachment));
  }

  template <typename Pointer>
  Pointer fresh() {
    return reinterpret_cast<Pointer>(next_handle_ += 0x100000);
  }

  char* device_memory(std::size_t size = 4096) {
    void* data = fresh<void*>();
    call("cudaMalloc_v3020", cudaMalloc_v3020_params{&data, size});
    return static_cast<char*>(data);
  }

  char* pinned_memory(std::size_t size = 4096) {
    void* data = buffers_.emplace_back(size).data();
    call("cudaMallocHost_v3020", cudaMallocHost_v3020_params{&data, size});
    return static_cast<char*>(data);
  }

  cudaStream_t new_stream(unsigned flags = 0) {
    auto* stream = fresh<cudaStream_t>();
    call("cudaStreamCreateWithFlags", cudaStreamCreateWithFlags_v5000_params{&stream, flags});
    return stream;
  }

  cudaEvent_t new_event() {
    auto* event = fresh<cudaEvent_t>();
    call("cudaEventCreate", cudaEventCreate_v3020_params{&event});
    return event;
  }

  Id copy(void* to, const void* from, std::size_t size, cudaStream_t stream) {
    return call("cudaMemcpyAsync_v3020",
                cudaMemcpyAsync_v3020_params{to, from, size, cudaMemcpyDefault, stream});
  }

  /// A declared kernel that writes one byte for each thread.
  Id launch(void* data, unsigned threads, cudaStream_t stream, Attachment attachment = {}) {
    void* arguments[] = {&data};
    return call("cudaLaunchKernel_v7000",
                cudaLaunchKernel_v7000_params{this, {1}, {threads}, arguments, 0, stream}, 0,
                std::move(attachment));
  }

  Id record(cudaEvent_t event, cudaStream_t stream) {
    return call("cudaEventRecord", cudaEventRecord_v3020_params{event, stream});
  }

  Id wait(cudaStream_t stream, cudaEvent_t event) {
    return call("cudaStreamWaitEvent", cudaStreamWaitEvent_v3020_params{stream, event, 0});
  }

  const Trace& trace() { return *recorder_.lock(); }
  const Call& row(Id id) { return trace().calls.at(id); }
  const Operation& operation(Id id, Id index = 0) {
    EXPECT_LT(index, row(id).operation_count);
    return trace().operations.at(row(id).first_operation + index);
  }

  /// The device of every context that a call names.
  static constexpr Id context_device = 3;

  Nanos time_ = 0;
  std::vector<Submission> submissions_;
  int floods_ = 0;
  Recorder recorder_;

 private:
  Recorder::Options options() {
    return {.clock = [this] { return ++time_; },
            .describe =
                [](const Launch& launch) {
                  const Access bytes{.address = *static_cast<std::uint64_t*>(launch.arguments[0]),
                                     .size = launch.threads(),
                                     .kind = AccessKind::write};
                  return Work{"fill", {bytes}, launch.threads(), 7, Provenance::declared};
                },
            .before_submit = [this](const Submission& one) { submissions_.push_back(one); },
            .flooded = [this] { ++floods_; },
            .most_calls = 5000,
            .device_of = [](Handle, bool) { return context_device; },
            .loads_lazily = [] { return true; }};
  }

  std::uintptr_t next_handle_ = 0;
  std::vector<std::vector<char>> buffers_;
};

}  // namespace overlab::record
