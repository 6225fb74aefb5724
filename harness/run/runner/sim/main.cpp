// overlab-run-sim: runs a solution against the simulator.

#include <cuda_runtime_api.h>
#include <sys/mman.h>

#include <algorithm>

#include "base/descriptor.h"
#include "base/error.h"
#include "lab_api/calibrate.h"
#include "run/runner/backend.h"
#include "run/runner/ending.h"
#include "run/runner/kernels.h"
#include "sim/runtime/simulator.h"

namespace overlab::runner {
namespace {

/// What a CPU copies in a nanosecond.
constexpr std::size_t host_bytes_per_ns = 10;

/// What lab::calibrate would measure: a lab's work lasts longer beside slower copies.
double time_scale_of(const model::DeviceModel& device) {
  return lab::time_scale_for(model::DeviceModel{}.bytes_per_ns / device.bytes_per_ns);
}

record::Recorder::Options for_simulator(record::Recorder::Options options, const Startup& startup) {
  options.clock = sim::now;
  if (startup.probing) options.clamp_priority = std::identity();
  return options;
}

sim::EngineTime* shared_engine_time() {
  const Descriptor file(engine_time_descriptor);
  void* const page =
      ::mmap(nullptr, sizeof(sim::EngineTime), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (page == MAP_FAILED) throw MachineError("cannot map the memory for the simulator's time");
  return static_cast<sim::EngineTime*>(page);
}

void refuse(const sim::Unsupported& unsupported) {
  fail(Failure::Kind::unsupported, "the simulator cannot run " + unsupported.what,
       unsupported.advice.empty() ? "check this solution on a GPU" : unsupported.advice);
}

lab::Work work_of(const lab::KernelInfo& kernel, void** arguments, dim3 grid, dim3 block) {
  const record::Launch launch{.grid = {grid.x, grid.y, grid.z},
                              .block = {block.x, block.y, block.z}};
  return kernel.work(launch.threads(), arguments);
}

/// The simulator keeps freed blocks for the next request of their size, and most solutions ask for
/// each buffer once on either side. So those pages are faulted in now, while nvcc works.
void warm_memory(const lab::JobInfo& job) {
  std::vector<std::pair<void*, void*>> blocks;
  for (const lab::BufferInfo& buffer : job.buffers) {
    auto& [host, device] = blocks.emplace_back();
    cudaMallocHost(&host, buffer.bytes());
    cudaMalloc(&device, buffer.bytes());
    cudaMemset(host, 0, buffer.bytes());
    cudaMemset(device, 0, buffer.bytes());
  }
  for (const auto& [host, device] : blocks) {
    cudaFreeHost(host);
    cudaFree(device);
  }
}

class SimulatedBackend final : public Backend {
 public:
  SimulatedBackend(record::Recorder::Options options, const Startup& startup)
      : recorder_(for_simulator(std::move(options), startup)),
        simulator_(recorder_, {.device = startup.simulated,
                               .device_count = startup.devices,
                               .unsupported = refuse,
                               .launch_fate = [this] { return next_launch_fate(); },
                               .engine_time = shared_engine_time()}),
        time_scale_(time_scale_of(startup.simulated)),
        probing_(startup.probing) {
    const record::Recorder::Locked trace = recorder_.lock();
    trace->origin = Origin::sim;
    trace->devices = simulator_.devices();
  }

  record::Recorder& recorder() override { return recorder_; }
  bool measures() const override { return false; }

  void attach(const lab::Definition& lab) override {
    for (const lab::KernelInfo& kernel : lab.kernels) add(kernel, time_scale_);
    add(lab.hold, 1);
    add(lab.stand_in, time_scale_);
    for (const lab::JobInfo& job : lab.jobs) {
      if (job.full && !probing_) warm_memory(job);
    }
  }
  void begin_round(lab::Secret secret, const Request& request) override {
    if (round_.faulting_launch != none) simulator_.recover();
    sim::set_host_clocks(request.clocks);
    secret_ = secret;
    round_ = request;
    launches_ = 0;
  }
  bool drain() override { return simulator_.drain(); }

  void as_solution(const Body& body) override {
    const sim::CpuScope scope(sim::CpuScope::Owner::solution);
    body();
  }
  void as_harness(const Body& body) override {
    const sim::CpuScope scope(sim::CpuScope::Owner::harness);
    body();
  }
  void occupy(Nanos nominal, const Body& body) override {
    body();
    sim::advance(static_cast<Nanos>(nominal * time_scale_));
  }
  void copy_on_host(std::size_t size, const Body& body) override {
    body();
    sim::advance(static_cast<Nanos>(size / host_bytes_per_ns));
  }
  void sleep(Nanos duration, const Body&) override { sim::sleep(duration); }

 private:
  sim::LaunchFate next_launch_fate() {
    const Id launch = launches_++;
    if (launch == round_.refused_launch) return sim::LaunchFate::refused;
    return launch == round_.faulting_launch ? sim::LaunchFate::faults : sim::LaunchFate::runs;
  }

  void add(const lab::KernelInfo& kernel, double time_scale) {
    const auto describe = [&kernel, time_scale](void** arguments, dim3 grid, dim3 block) {
      record::Work work = to_work(kernel.name, work_of(kernel, arguments, grid, block));
      return Operation{.narrow = work.narrow,
                       .nominal = static_cast<Nanos>(work.nominal * time_scale),
                       .accesses = std::move(work.accesses)};
    };
    const auto body = [this, &kernel](void** arguments, dim3 grid, dim3 block) {
      kernel.run_on_host(secret_, work_of(kernel, arguments, grid, block).amount, arguments);
    };
    simulator_.add_kernel(kernel.stub, {kernel.parameter_sizes, describe, body});
  }

  record::Recorder recorder_;
  sim::Simulator simulator_;
  double time_scale_;
  bool probing_;
  lab::Secret secret_{};
  Request round_;
  Id launches_ = 0;  ///< in this round; the simulator's lock guards it
};

std::unique_ptr<Backend> make_backend(record::Recorder::Options options, const Startup& startup) {
  return std::make_unique<SimulatedBackend>(std::move(options), startup);
}

}  // namespace
}  // namespace overlab::runner

int main(int argc, char** argv) {
  overlab::runner::serve(argc, argv, overlab::runner::make_backend);
}
