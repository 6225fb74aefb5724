// The main of `overlab build`: linked with a driver and a solution, it runs every job with no
// recorder, so that Nsight Systems, compute-sanitizer or cuda-gdb can watch.

#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "lab.h"
#include "lab_api/calibrate.h"
#include "lab_api/round.h"

extern "C" const overlab::lab::Definition* overlab_driver_2();

namespace overlab::lab {
namespace {

using Clock = std::chrono::steady_clock;

struct Range {
  explicit Range(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ~Range() { nvtxRangePop(); }
};

void require(cudaError_t error, const char* doing) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed %s: %s\n", doing, cudaGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

class Program final : Services {
 public:
  explicit Program(const Definition& lab) : lab_(lab) {
    const Range range("calibrate");
    *lab.services = this;
    for (int device = 0; device < lab.devices; ++device) {
      require(cudaSetDevice(device), "to find the lab's devices");
      devices_.push_back(calibrate());
      require(cudaGetLastError(), "while the device was measured");
    }
    cudaSetDevice(0);
  }

  /// Returns whether every round gave the expected answer.
  bool run_job(const JobInfo& info) {
    const Range range(info.label);
    JobValue job(info);
    for (const BufferInfo& buffer : info.buffers) {
      void* address = nullptr;
      if (buffer.owner == Owner::driver_pageable) address = std::malloc(buffer.bytes());
      if (buffer.owner == Owner::driver_pinned) {
        require(cudaHostAlloc(&address, buffer.bytes(), cudaHostAllocPortable), "to pin a buffer");
      }
      job.set_address(buffer, address);
    }
    enter(Entry::setup, reinterpret_cast<void*>(&::setup), job);
    bool right = true;
    for (int round = 0; round < (info.full ? 3 : 1); ++round) right &= run_round(info, job);
    enter(Entry::teardown, reinterpret_cast<void*>(&::teardown), job);
    for (const BufferInfo& buffer : info.buffers) {
      if (buffer.owner == Owner::driver_pageable) std::free(job.address(buffer));
      if (buffer.owner == Owner::driver_pinned) cudaFreeHost(job.address(buffer));
    }
    return right;
  }

 private:
  void host_work(const char* name, const Work& work,
                 const std::function<void(Secret)>& body) override {
    const Range range(name);
    const std::chrono::duration<double, std::nano> length(work.nominal * devices_[0].time_scale);
    const auto until = Clock::now() + length;
    body(devices_[0].secret);
    while (Clock::now() < until) {
    }
  }

  void report(const char* name, double value) override {
    std::printf("  reported %s = %g\n", name, value);
  }

  std::optional<double> enter(Entry entry, void* function, JobValue& job) const {
    const Range range(entry_names[static_cast<int>(entry)]);
    return lab_.enter(entry, function, job.get());
  }

  /// Waits for every device, and gives each the secret.
  void settle(Secret secret) {
    int current = 0;
    cudaGetDevice(&current);
    for (int device = 0; device < lab_.devices; ++device) {
      cudaSetDevice(device);
      require(cudaDeviceSynchronize(), "in the solution's work");
      devices_[device].secret = secret;
      cudaMemcpyToSymbol(lab_.device_state, &devices_[device], sizeof(DeviceState));
      require(cudaDeviceSynchronize(), "to start a round");
    }
    cudaSetDevice(current);
    cudaGetLastError();
  }

  bool run_round(const JobInfo& info, JobValue& job) {
    std::random_device entropy;
    const Round round(entropy(), 0, 0);
    JobValue expected(info);
    std::vector<std::vector<std::uint64_t>> storage;
    for (const BufferInfo& buffer : info.buffers) {
      expected.set_address(buffer, storage.emplace_back(buffer.padded_bytes() / 8).data());
    }
    round.prepare(info, expected);
    if (!info.may_fail) info.expect(expected.get(), round.secret());
    round.prepare(info, job);
    settle(round.secret());

    const auto start = Clock::now();
    const std::optional<double> result = enter(Entry::run, reinterpret_cast<void*>(&::run), job);
    const std::chrono::duration<double, std::milli> time = Clock::now() - start;
    bool right =
        info.results.empty() || std::count(info.results.begin(), info.results.end(), result) > 0;
    for (const BufferInfo& buffer : info.buffers) {
      if (!buffer.output || info.may_fail) continue;
      right &= differences(buffer, expected.address(buffer), job.address(buffer)).count == 0;
    }
    settle(round.secret());
    std::printf("%s: run took %.3f ms, and its answer is %s\n", info.label.c_str(), time.count(),
                right ? "right" : "wrong");
    return right;
  }

  const Definition& lab_;
  std::vector<DeviceState> devices_;
};

}  // namespace
}  // namespace overlab::lab

int main() {
  const overlab::lab::Definition& lab = *overlab_driver_2();
  overlab::lab::Program program(lab);
  bool right = true;
  for (const overlab::lab::JobInfo& job : lab.jobs) right &= program.run_job(job);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
