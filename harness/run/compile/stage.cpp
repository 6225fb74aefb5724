#include "run/compile/stage.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"

namespace overlab::compile {
namespace {

/// How a machine tells nvcc which host compiler to use.
constexpr std::array nvcc_settings = {"NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

/// Makes the folder for stages, and clears out those that a killed compile left.
fs::path staging_area(const fs::path& cache) {
  const fs::path area = fs::absolute(cache) / "staging";
  std::error_code error;
  fs::create_directories(area, error);
  if (error) {
    throw MachineError(
        "cannot make the compile cache {}: {}; set OVERLAB_CACHE to a folder that you can write",
        cache, error.message());
  }
  const auto abandoned = fs::file_time_type::clock::now() - std::chrono::hours(6);
  for (const fs::directory_entry& entry : fs::directory_iterator(area, error)) {
    if (entry.last_write_time(error) < abandoned && !error) fs::remove_all(entry, error);
  }
  return area;
}

fs::path host_compiler(const Toolkit& toolkit) {
  return toolkit.host_compiler.empty() ? sandbox::find_program("g++") : toolkit.host_compiler;
}

bool is_device_step(std::string_view step) {
  return (contains(step, " -D__CUDA_ARCH__=") && contains(step, " -E ")) ||
         contains(step.substr(0, step.find(" --")), "cicc") || step.starts_with("ptxas ") ||
         step.starts_with("fatbinary ") || step.starts_with("rm ");
}

}  // namespace

Stage::Stage(const Toolkit& toolkit, const Sources& sources, const Options& options)
    : toolkit_(toolkit),
      options_(options),
      top_(staging_area(options.cache)),
      dir_(top_.path() / sources.staged_dir()) {
  for (const auto* list : {&sources.files, &sources.supplied}) {
    for (const SourceFile& file : *list) {
      if (fs::path(file.staged).is_relative())
        write_file((dir_ / file.staged).lexically_normal(), file.text);
    }
  }
}

sandbox::Command Stage::command(Words argv) const {
  sandbox::Command command{.argv = std::move(argv), .directory = dir_};
  command.limits = sandbox::Limits::for_student_code(options_.timeout);
  // Messages are read in English. Huge pages spare the compilers half of their page faults.
  command.environment = {{"TMPDIR", "."},
                         {"LC_ALL", "C"},
                         {"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608"}};
  for (const char* name : nvcc_settings) {
    if (const char* value = std::getenv(name)) command.environment[name] = value;
  }
  command.environment["PATH"] =
      fmt::format("{}:{}", toolkit_.nvcc.parent_path(), environment_value("PATH", "/usr/bin:/bin"));

  command.isolation = options_.isolation;
  if (command.isolation) {
    command.isolation->writable.push_back(top_.path());
    show_compilers(*command.isolation, toolkit_);
  }
  return command;
}

Words Stage::nvcc_words(const Words& arguments, int architecture) const {
  Words words = {toolkit_.nvcc.string(), "-std=c++17", "-Wno-deprecated-gpu-targets", "-I."};
  if (!toolkit_.host_compiler.empty())
    words.insert(words.end(), {"-ccbin", toolkit_.host_compiler.string()});
  if (architecture != 0)
    words.push_back(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", architecture));
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

sandbox::Outcome Stage::nvcc(const Words& arguments) const {
  sandbox::Outcome outcome = sandbox::run(command(nvcc_words(arguments, options_.architecture)));
  // A GPU that is newer than the toolkit runs the PTX that nvcc's default includes.
  if (outcome.output.starts_with("nvcc fatal") &&
      contains(outcome.output, "Unsupported gpu architecture")) {
    return sandbox::run(command(nvcc_words(arguments, 0)));
  }
  return outcome;
}

// Most solutions only launch the lab's kernels. For them nvcc spends a third of its time parsing
// the source again to make an empty GPU module. `--dryrun` lists its steps, and we run the others
// as they stand. Those need two files of the device's side: the stubs that register the module,
// of which there are none, and before CUDA 12.5 a name for it.
std::optional<sandbox::Outcome> Stage::host_steps(const Words& arguments) const {
  Words words = nvcc_words(arguments, 0);
  words.insert(words.end(), {"--dryrun", "--keep"});
  sandbox::Command listing = command(words);
  listing.isolation.reset();  // it reads no source
  const sandbox::Outcome plan = sandbox::run(listing);
  if (!plan.succeeded()) return std::nullopt;

  sandbox::Command steps = command({"/bin/sh", "-ec"});
  Words script;
  for (const std::string& line : split(plan.output, '\n')) {
    if (!line.starts_with("#$ ")) continue;
    const std::string step = line.substr(3);
    const std::size_t word_end = step.find_first_of(" =");
    if (word_end != std::string::npos && step[word_end] == '=') {
      if (step.starts_with("PATH=")) steps.environment["PATH"] = step.substr(word_end + 1);
    } else if (!is_device_step(step)) {
      script.push_back(step);
    }
  }
  // Preprocess, split off the host's code, compile it, link.
  if (script.size() != 4 || !script[1].starts_with("cudafe++ ")) return std::nullopt;
  write_file(dir_ / "solution.cudafe1.stub.c", "");
  write_file(dir_ / "solution.module_id", "_00000000_11_solution_cu_00000000");
  steps.argv.push_back(join(script, "\n"));
  return sandbox::run(steps);
}

void show_compilers(sandbox::Isolation& isolation, const Toolkit& toolkit) {
  if (!toolkit.include_dir.empty()) isolation.readable.push_back(toolkit.root);
  // On a cluster the host compiler is often a module, outside /usr.
  std::error_code missing;
  const fs::path prefix =
      fs::canonical(host_compiler(toolkit), missing).parent_path().parent_path();
  if (fs::exists(prefix / "libexec/gcc", missing)) isolation.readable.push_back(prefix);
}

void add_compiler(Digest& key, const Toolkit& toolkit, const Options& options) {
  for (const fs::path& program : {toolkit.nvcc, host_compiler(toolkit)}) {
    std::error_code missing;
    key.add(fmt::format("{} {}", fs::file_size(program, missing),
                        fs::last_write_time(program, missing).time_since_epoch().count()));
  }
  for (const char* name : nvcc_settings) key.add(environment_value(name));
  // What compiled outside the sandbox may have read files that are hidden inside it.
  key.add(
      fmt::format("{} {} {}", layout::version(), toolkit.version, options.isolation.has_value()));
}

}  // namespace overlab::compile
