#include "run/project/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>

#include "base/environment.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/sandbox/view.h"
#include "base/text.h"
#include "run/compile/stage.h"
#include "run/project/hook/settings.h"
#include "run/project/mirror.h"
#include "run/project/other_toolkit.h"
#include "run/project/stand_ins.h"

namespace overlab::project {
namespace {

constexpr std::chrono::minutes longest_step(20);
constexpr std::chrono::minutes longest_step_of_a_copy(2);

/// CMake refuses the architecture `native` where it finds no GPU. The hook replaces this one.
constexpr const char* cmake_additions =
    "cmake_language(DEFER CALL set CMAKE_CUDA_ARCHITECTURES_NATIVE {})\n";

std::string prepended(const std::string& entry, const char* variable, char separator = ':') {
  const std::string old = environment_value(variable);
  return old.empty() ? entry : entry + separator + old;
}

std::string as_lines(const Words& words) {
  std::string lines;
  for (const std::string& word : words) lines += word + '\n';
  return lines;
}

/// nvcc is asked once.
std::set<int> known_architectures(const compile::Toolkit& toolkit) {
  static std::mutex mutex;
  static std::map<fs::path, std::set<int>> by_nvcc;
  const std::scoped_lock lock(mutex);
  std::set<int>& known = by_nvcc[toolkit.nvcc];
  if (!known.empty()) return known;
  const sandbox::Outcome outcome = sandbox::run({.argv = {toolkit.nvcc, "--list-gpu-arch"}});
  for (const std::string& line : split(outcome.output, '\n')) {
    if (line.starts_with("compute_")) known.insert(std::atoi(&line[line.find('_') + 1]));
  }
  if (known.empty()) {
    throw MachineError(fmt::format("{} does not work: {}; run `overlab doctor`",
                                   toolkit.nvcc.string(), trim(outcome.output)));
  }
  return known;
}

Architectures architectures_of(const compile::Toolkit& toolkit, int gpu) {
  const std::set<int> known = known_architectures(toolkit);
  return {.oldest = *known.begin(), .gpu = known.contains(gpu) ? gpu : 0};
}

/// Every plain file below the folder, without following links, and when it was written.
std::map<fs::path, fs::file_time_type> files_below(const fs::path& folder) {
  std::map<fs::path, fs::file_time_type> files;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (!entry.is_symlink() && entry.is_regular_file()) files[entry] = entry.last_write_time();
  }
  return files;
}

/// Adds a tool that may lie outside the system's folders, and CMake's modules.
void show_tool(sandbox::Isolation& isolation, const std::string& name) {
  std::error_code missing;
  const fs::path named = sandbox::find_program(name);
  const fs::path real = fs::canonical(named, missing);
  if (missing) return;
  isolation.readable.push_back(named);
  for (const fs::path& data :
       sandbox::entries_starting(real.parent_path().parent_path() / "share", name)) {
    isolation.readable.push_back(data);
  }
}

class Builder {
 public:
  /// `copy` may be null.
  Builder(const Project& project, const Copy* copy, const compile::Toolkit& toolkit, int gpu,
          const fs::path& place)
      : project_(project),
        copy_(copy),
        toolkit_(toolkit),
        architectures_(architectures_of(toolkit, gpu)),
        place_(place),
        work_(place / "work") {
    const fs::path hook = layout::lib_dir() / "build" / hook::library_name;
    if (!fs::exists(hook))
      throw MachineError("{} is missing; build or install overlab again", hook);
    for (const fs::path& folder : {place / "bin", work_ / "tmp"}) fs::create_directories(folder);
    write_file(log(), "");
  }

  Attempt build() && {
    if (copy_ != nullptr) {
      build_copy();
    } else if (project_.kind == Project::Kind::files) {
      build_files();
    } else {
      build_folder();
    }
    if (fs::is_regular_file(fs::symlink_status(log()))) {
      for (const std::string& path : split(read_file(log()), '\0')) {
        if (path.starts_with('/')) attempt_.opened.emplace_back(path);
      }
    }
    std::error_code ignored;
    fs::remove_all(work_, ignored);
    return std::move(attempt_);
  }

 private:
  fs::path log() const { return work_ / "opened"; }

  /// Once the build has run, anything in `work_` may be a link. So nothing more is written there,
  /// and only plain files are read.
  void build_copy() {
    const fs::path top = work_ / copy_folder;
    for (const auto& [name, text] : copy_->files) write_file(top / name, text);
    for (const std::string& name : copy_->skipped) skipped_.push_back(top / name);
    for (const auto& [flag, folder] : copy_->include_folders)
      host_flags_.push_back(flag + (top / folder).string());
    host_flags_.push_back(fmt::format("-fmacro-prefix-map={}/=", top));
    if (!copy_->for_a_debugger) host_flags_.emplace_back("-g1");

    const auto before = files_below(work_);
    fs::path folder = top;
    if (project_.kind == Project::Kind::files) {
      Words words = {toolkit_.nvcc.filename(), "-o", "../program"};
      for (const fs::path& file : project_.files) words.push_back("./" + file.string());
      if (!step(words, top)) return;
      folder = work_;
    } else {
      folder = (top / project_.files[0]).parent_path();
      run_recipe(folder);
    }
    for (const auto& [file, written] : files_below(work_)) {
      if (!before.contains(file)) collect(file, folder);
    }
  }

  void build_files() {
    Words words = {toolkit_.nvcc.filename()};
    // With threads, nvcc gives the shell a path in its $TMPDIR without quotes.
    if (shell_word(work_) == work_) words.insert(words.end(), {"--threads", "0"});
    for (const fs::path& file : project_.files) {
      const Words more =
          nvcc_words_for(file, place_ / "sources" / std::to_string(words.size()), attempt_.opened);
      words.insert(words.end(), more.begin(), more.end());
    }
    const std::string name = plain_name(project_.files[0].stem());
    words.insert(words.end(), {"-o", place_ / "bin" / name});
    if (step(words, {}) && is_program(place_ / "bin" / name)) attempt_.programs = {name};
  }

  void build_folder() {
    Mirror mirror(project_.folder(), place_ / "mirror", read_file(project_.files[0]));
    // So that __FILE__ is the user's own. The later, and longer, prefix is tried first.
    host_flags_.push_back(fmt::format("-fmacro-prefix-map={}=", (place_ / "mirror").string()));
    host_flags_.push_back(fmt::format("-fmacro-prefix-map={}={}", mirror.folder().string(),
                                      project_.folder().string()));
    const auto before = files_below(place_);
    run_recipe(mirror.folder());
    if (!attempt_.outcome.succeeded() && replace_missing_toolkit()) run_recipe(mirror.folder());
    for (const auto& [file, written] : files_below(place_)) {
      if (!before.contains(file) || before.at(file) != written) collect(file, mirror.folder());
    }
    attempt_.opened = mirror.listed();
    mirror.dissolve();
  }

  void run_recipe(const fs::path& folder) {
    if (project_.kind == Project::Kind::make) {
      run_make(folder);
    } else {
      run_cmake(folder);
    }
  }

  /// Names this machine's toolkit in the mirror's recipes. False if that changes none.
  bool replace_missing_toolkit() const {
    const std::string missing = missing_toolkit_in(attempt_.outcome.output);
    if (missing.empty()) return false;
    bool replaced = false;
    for (const auto& [file, written] : files_below(place_ / "mirror")) {
      if (!is_recipe_name(file)) continue;
      const std::string recipe = read_file(file);
      const std::string changed = with_toolkit(recipe, missing, toolkit_.root);
      if (changed == recipe) continue;
      write_file(file, changed);
      replaced = true;
    }
    return replaced;
  }

  void run_make(const fs::path& folder) {
    require("make");
    Words words = {"make", "--silent", "--no-print-directory", "-f", project_.files[0].filename()};
    if (copy_ != nullptr) words.emplace_back("--keep-going");
    if (!project_.target.empty()) words.insert(words.end(), {"--", project_.target});
    step(words, folder);
  }

  void run_cmake(const fs::path& folder) {
    require("cmake");
    require("make");
    const fs::path out = work_ / "cmake";
    fs::remove_all(out);
    const fs::path additions = work_ / "additions.cmake";
    write_file(additions, fmt::format(cmake_additions, std::max(architectures_.gpu, 75)));
    if (!step({"cmake", "-S", ".", "-B", out, "-G", "Unix Makefiles", "-Wno-dev",
               "--log-level=WARNING", "-DCMAKE_RULE_MESSAGES=OFF", "-DCMAKE_TARGET_MESSAGES=OFF",
               "-DCMAKE_PROJECT_INCLUDE=" + additions.string()},
              folder)) {
      return;
    }
    Words words = {"cmake", "--build", out, "--parallel",
                   std::to_string(std::clamp(std::thread::hardware_concurrency(), 1U, 8U))};
    if (!project_.target.empty()) words.insert(words.end(), {"--target", project_.target});
    if (copy_ != nullptr) words.insert(words.end(), {"--", "--keep-going"});
    step(words, folder);
  }

  void require(const char* tool) const {
    if (!sandbox::find_program(tool).empty() || fs::exists(toolkit_.root / "bin" / tool)) return;
    throw MachineError(fmt::format("{} needs {}, which is not on PATH; install it",
                                   project_.files[0].string(), tool));
  }

  /// Saves a new program or shared library from the folders that are about to go.
  void collect(const fs::path& file, const fs::path& folder) {
    const std::string name = file.filename();
    if (sandbox::holds(work_ / "tmp", file) ||
        std::ranges::count(file.lexically_relative(place_), "CMakeFiles") > 0) {
      return;
    }
    if (is_linked(file)) {
      // A Makefile may copy its program to a second place.
      if (!fs::copy_file(file, place_ / "bin" / name, fs::copy_options::skip_existing) &&
          read_file(file) == read_file(place_ / "bin" / name)) {
        return;
      }
      // Under Landlock the linker cannot set a mode.
      fs::permissions(place_ / "bin" / name, fs::perms(0755));
      const bool by_path = project_.kind == Project::Kind::make;
      attempt_.programs.push_back(by_path ? file.lexically_relative(folder).string() : name);
    } else if (contains(name, ".so") && is_compiled(file)) {
      // The program asks for libx.so.1.2 by a shorter name.
      for (fs::path shorter = name; contains(shorter.native(), ".so"); shorter = shorter.stem()) {
        fs::copy_file(file, place_ / "bin" / shorter, fs::copy_options::skip_existing);
      }
    }
  }

  std::map<std::string, std::string> environment() const {
    const auto runtime = std::ranges::find_if(toolkit_.library_dirs, [](const fs::path& folder) {
      return fs::exists(folder / "libcudart.so");
    });
    std::map<std::string, std::string> variables = {
        {hook::log_variable, log()},
        {hook::nvcc_flags_variable, as_lines(project_.nvcc_flags)},
        {hook::host_flags_variable, as_lines(host_flags_)},
        {hook::skipped_variable, as_lines(skipped_)},
        {hook::oldest_variable, std::to_string(architectures_.oldest)},
        {hook::gpu_variable, std::to_string(architectures_.gpu)},
        {hook::runtime_variable, runtime != toolkit_.library_dirs.end() ? runtime->string() : ""},
        {"LD_LIBRARY_PATH", prepended(layout::lib_dir() / "build", "LD_LIBRARY_PATH")},
        {"PATH", prepended(toolkit_.nvcc.parent_path(), "PATH")},
        {"TMPDIR", work_ / "tmp"},
        {"LC_ALL", "C"},          // messages are read in English
        {"MAKEFLAGS", ""},        // of a make that runs overlab
        {"CCACHE_DISABLE", "1"},  // it does not see what the hook changes
        {"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608"}};
    if (!toolkit_.host_compiler.empty()) variables["NVCC_CCBIN"] = toolkit_.host_compiler;
    return variables;
  }

  bool step(Words words, const fs::path& directory) {
    // The hook goes by its bare name, since LD_PRELOAD cannot hold a path with a space.
    words.insert(words.begin(),
                 {"env", "LD_PRELOAD=" + prepended(hook::library_name, "LD_PRELOAD")});
    sandbox::Command command{.argv = std::move(words),
                             .directory = directory,
                             .environment = environment(),
                             .limits = {.time = longest_step}};
    if (copy_ != nullptr) {
      command.limits = sandbox::Limits::for_student_code(longest_step_of_a_copy);
      command.isolation = isolation();
    }
    attempt_.outcome = sandbox::run(command);
    return attempt_.outcome.succeeded();
  }

  std::optional<sandbox::Isolation> isolation() const {
    std::optional<sandbox::Isolation> isolation = copy_->isolation;
    if (!isolation) return isolation;
    isolation->writable.push_back(work_);
    isolation->readable.push_back(layout::lib_dir() / "build");
    compile::show_compilers(*isolation, toolkit_);
    if (project_.kind != Project::Kind::files) show_tool(*isolation, "make");
    if (project_.kind == Project::Kind::cmake) show_tool(*isolation, "cmake");
    return isolation;
  }

  const Project& project_;
  const Copy* copy_;
  const compile::Toolkit& toolkit_;
  Architectures architectures_;
  fs::path place_;
  fs::path work_;  ///< all that a sandboxed build can write
  Words skipped_;
  /// A call that ends its function must keep that function on the stack, for its line.
  Words host_flags_ = {"-g", "-fno-optimize-sibling-calls"};
  Attempt attempt_;
};

}  // namespace

Attempt attempt_build(const Project& project, const compile::Toolkit& toolkit, int gpu,
                      const fs::path& place) {
  return Builder(project, nullptr, toolkit, gpu, place).build();
}

Attempt attempt_build(const Project& project, const Copy& copy, const compile::Toolkit& toolkit,
                      int gpu, const fs::path& place) {
  return Builder(project, &copy, toolkit, gpu, place).build();
}

}  // namespace overlab::project
