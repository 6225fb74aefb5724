#include "run/check/gpus.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cctype>
#include <fstream>

#include "base/digest.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "run/check/runner_process.h"

namespace overlab::check {
namespace {

bool has_entry(const fs::path& folder, std::string_view start) {
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(start) && std::isdigit(name[start.size()]) != 0) return true;
  }
  return false;
}

std::vector<Gpu> parse_gpus(std::string_view text) {
  const json::Value document = json::Value::parse(text, "the list of GPUs");
  if (!document["error"].is_null()) throw MachineError(document["error"].string());
  auto gpus = document["gpus"].as<std::vector<Gpu>>();
  if (gpus.empty()) throw InputError("the list of GPUs is empty");
  return gpus;
}

std::string ask_cuda() {
  if (!gpu_present()) throw MachineError("this machine has no NVIDIA GPU that overlab can see");
  const compile::Toolkit toolkit = compile::require_toolkit();
  const sandbox::Outcome outcome =
      sandbox::run({.argv = {runner_program(toolkit, true), runner::list_gpus_argument},
                    .environment = runner_environment(toolkit),
                    .streams = sandbox::Streams::separate,
                    .limits = {.time = std::chrono::minutes(2)}});
  if (outcome.succeeded()) return outcome.output;
  if (contains(outcome.errors, "libcupti")) {
    throw MachineError("a run on the GPU needs CUPTI, which is not beside {}; {}", toolkit.nvcc,
                       compile::how_to_get_cupti);
  }
  throw MachineError(
      fmt::format("the GPU's runner {}: {}", outcome.describe(), trim(outcome.errors)));
}

}  // namespace

bool gpu_present() {
  const std::string visible = environment_value("CUDA_VISIBLE_DEVICES", "unset");
  if (visible.empty() || visible.starts_with('-') || visible == "NoDevFiles") return false;
  if (has_entry("/dev", "nvidia")) return true;
  // WSL2 has no such files, and a driver may not have made them yet. A container can see the
  // host's /proc/driver without being given its GPU, but then it lacks the library.
  std::error_code missing;
  if (!fs::exists("/dev/dxg", missing) && !has_entry("/proc/driver/nvidia/gpus", "")) return false;
  return ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr;
}

std::vector<Gpu> list_gpus() { return parse_gpus(ask_cuda()); }

fs::path gpu_note_path(const fs::path& cache) {
  std::string boot;
  std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), boot);
  Digest key;
  key.add(boot);
  // Jobs and containers on one node each know their own GPU as device 0. Slurm's variables, and the
  // device files that they may open, tell them apart.
  for (const char* name :
       {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "NVIDIA_VISIBLE_DEVICES", "SLURM_JOB_ID",
        "SLURM_ARRAY_TASK_ID", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS"}) {
    key.add(environment_value(name, "unset"));
  }
  constexpr int most_gpus = 64;
  for (int index = 0; index < most_gpus; ++index) {
    const std::string device = fmt::format("/dev/nvidia{}", index);
    if (::access(device.c_str(), R_OK | W_OK) == 0) key.add(device);
  }
  return cache / "gpus" / (key.str() + ".json");
}

std::vector<Gpu> remembered_gpus(const fs::path& cache) {
  const fs::path note = gpu_note_path(cache);
  try {
    if (gpu_present()) return parse_gpus(read_file(note));
  } catch (const InputError&) {  // not noted yet, or damaged
  }
  const std::string text = ask_cuda();
  std::vector<Gpu> gpus = parse_gpus(text);
  write_file(note, text);
  return gpus;
}

void forget_gpus(const fs::path& cache) {
  std::error_code ignored;
  fs::remove(gpu_note_path(cache), ignored);
}

}  // namespace overlab::check
