// overlab-run-gpu: runs a solution on the GPU, under CUPTI.

#include <fmt/core.h>

#include <chrono>

#include "base/descriptor.h"
#include "base/error.h"
#include "capture/cupti/tracer.h"
#include "lab_api/calibrate.h"
#include "run/runner/backend.h"
#include "run/runner/channel.h"
#include "run/runner/device_scope.h"
#include "run/runner/ending.h"
#include "run/runner/gpu.h"

namespace overlab::runner {
namespace {

class GpuBackend final : public Backend {
 public:
  GpuBackend(record::Recorder::Options options, const Startup& startup)
      : tracer_(std::move(options)), devices_(startup.devices) {}

  record::Recorder& recorder() override { return tracer_.recorder(); }
  bool measures() const override { return true; }

  void attach(const lab::Definition& lab) override {
    symbol_ = lab.device_state;
    hold_ = lab.hold.stub;
    count_gpus();
    for (Id device = 0; device < devices_.size(); ++device) {
      const DeviceScope scope(device);
      require(cudaFree(nullptr), "make a context");
      devices_[device] = lab::calibrate();
      require(cudaGetLastError(), "copy");
    }
    begin_round({}, {});
    // A first launch is slow, and here it also shows that the driver has code for this GPU.
    launch_nothing();
    require(cudaGetLastError(), "run the lab's kernels");
  }

  void begin_round(lab::Secret secret, const Request&) override {
    for (Id device = 0; device < devices_.size(); ++device) {
      const DeviceScope scope(device);
      devices_[device].secret = secret;
      require(cudaMemcpyToSymbol(symbol_, &devices_[device], sizeof(lab::DeviceState)),
              "start a round");
    }
  }

  bool drain() override {
    const record::Recorder::Hidden hidden;
    bool healthy = true;
    for (Id device = 0; device < devices_.size(); ++device) {
      const DeviceScope scope(device);
      healthy &= cudaDeviceSynchronize() == cudaSuccess;
    }
    tracer_.flush();
    return healthy;
  }

  /// The first copy and launch after a flush stall for most of a millisecond while CUPTI makes
  /// new buffers. Better ours than the solution's.
  void warm_up() override {
    const record::Recorder::Hidden hidden;
    for (Id device = 0; device < devices_.size(); ++device) {
      const DeviceScope scope(device);
      cudaMemcpyToSymbol(symbol_, &devices_[device], sizeof(lab::DeviceState));
      launch_nothing();
    }
  }

  void as_solution(const Body& body) override { body(); }
  void as_harness(const Body& body) override { body(); }

  void occupy(Nanos nominal, const Body& body) override {
    using Clock = std::chrono::steady_clock;
    const std::chrono::duration<double, std::nano> length(nominal * double{devices_[0].time_scale});
    const auto until = Clock::now() + length;
    body();
    while (Clock::now() < until) {
    }
  }

  void sleep(Nanos, const Body& really) override { really(); }

 private:
  void launch_nothing() const {
    lab::Size nanoseconds = 0;
    bool until_deadline = false;
    void* arguments[] = {&nanoseconds, &until_deadline};
    cudaLaunchKernel(hold_, dim3(1), dim3(1), arguments, 0, nullptr);
    cudaDeviceSynchronize();
  }

  static void require(cudaError_t error, const char* what) {
    if (error == cudaSuccess) return;
    fail(Failure::Kind::machine,
         fmt::format("the GPU could not {}: {}", what, cudaGetErrorString(error)),
         "see whether nvidia-smi shows it full or taken, and run `overlab doctor`");
  }

  record::Tracer tracer_;
  std::vector<lab::DeviceState> devices_;
  const void* symbol_ = nullptr;
  const void* hold_ = nullptr;
};

std::unique_ptr<Backend> make_backend(record::Recorder::Options options, const Startup& startup) {
  return std::make_unique<GpuBackend>(std::move(options), startup);
}

}  // namespace
}  // namespace overlab::runner

int main(int argc, char** argv) {
  namespace runner = overlab::runner;
  if (argc == 2 && std::string_view(argv[1]) == runner::list_gpus_argument) {
    overlab::write_all(STDOUT_FILENO, runner::describe_gpus());
    runner::leave(EXIT_SUCCESS);
  }
  runner::serve(argc, argv, runner::make_backend);
}
