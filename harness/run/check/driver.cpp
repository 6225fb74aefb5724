#include "run/check/driver.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/layout.h"
#include "run/runner/protocol.h"

namespace overlab::check {
namespace {

void* load(const fs::path& object, int flags) {
  void* library = ::dlopen(object.c_str(), flags);
  if (library == nullptr) throw MachineError(fmt::format("cannot load {}", ::dlerror()));
  return library;
}

std::string problem_with(const lab::Definition& lab) {
  if (lab.jobs.empty()) return "it adds no job";
  if (lab.devices < 1) return "it asks for no device";
  for (const lab::JobInfo& job : lab.jobs) {
    const auto about = [&](const char* problem) {
      return fmt::format("the job \"{}\" {}", job.label, problem);
    };
    if (job.chunks < 1) return about("has no chunks");
    if (job.may_fail && job.full) return about("may fail, so speed cannot be judged on it");
    if (job.may_fail) continue;
    if (runner::output_bytes(job) == 0) return about("has no output");
    if (!job.expect) return about("has no expected answer");
    if (job.plan.empty()) return about("has no steps");
    for (std::size_t index = 0; index < job.plan.size(); ++index) {
      const lab::StepInfo& step = job.plan[index];
      if (std::ranges::any_of(step.after, [&](std::size_t other) { return other >= index; })) {
        return about("has a step that follows a later one");
      }
      if (step.device < 0 || step.device >= lab.devices) {
        return about("has a step on a device that the lab did not ask for");
      }
    }
  }
  return {};
}

PlanStep to_step(const lab::StepInfo& step) {
  constexpr std::array kinds{OperationKind::upload, OperationKind::download, OperationKind::kernel,
                             OperationKind::host_function, OperationKind::host_work};
  return {.kind = kinds.at(static_cast<std::size_t>(step.kind)),
          .name = step.name,
          .amount = step.amount,
          .nominal = static_cast<Nanos>(step.nominal),
          .narrow = step.narrow,
          .device = static_cast<Id>(step.device),
          .after = {step.after.begin(), step.after.end()}};
}

}  // namespace

Driver::Driver(fs::path object, const fs::path& source) : object_(std::move(object)) {
  load(layout::lib_dir() / "liboverlab-nocuda.so", RTLD_NOW | RTLD_GLOBAL);
  void* define = ::dlsym(load(object_, RTLD_LAZY | RTLD_LOCAL), lab::entry_symbol);
  if (define != nullptr) definition_ = reinterpret_cast<const lab::Definition* (*)()>(define)();
  const std::string problem =
      define == nullptr ? "it has no LAB_DRIVER" : problem_with(*definition_);
  if (!problem.empty()) {
    throw InputError(fmt::format("the lab's driver {} is faulty: {}", source.string(), problem));
  }
}

std::vector<LabJob> Driver::jobs() const {
  std::vector<LabJob> jobs;
  for (const lab::JobInfo& info : definition_->jobs) {
    LabJob& job = jobs.emplace_back(LabJob{info.label, info.chunks, info.full, info.may_fail});
    if (!info.may_fail) std::ranges::transform(info.plan, std::back_inserter(job.plan), to_step);
  }
  return jobs;
}

std::map<std::string, std::string> Driver::kernel_symbols() const {
  std::map<std::string, std::string> names;
  for (const lab::KernelInfo& kernel : definition_->kernels) {
    Dl_info found{};
    if (::dladdr(kernel.stub, &found) != 0 && found.dli_sname != nullptr) {
      names[found.dli_sname] = kernel.name;
    }
  }
  return names;
}

std::uint64_t Driver::output_bytes() const {
  std::uint64_t most = 0;
  for (const lab::JobInfo& job : definition_->jobs)
    most = std::max(most, runner::output_bytes(job));
  return most;
}

}  // namespace overlab::check
