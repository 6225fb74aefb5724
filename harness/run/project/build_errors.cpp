#include "run/project/build_errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "base/error.h"
#include "base/layout.h"
#include "base/text.h"
#include "capture/lines/ownership.h"
#include "capture/lines/resolver.h"
#include "run/compile/diagnosis.h"
#include "run/compile/outdated.h"
#include "run/project/closed_libraries.h"

namespace overlab::project {
namespace {

/// A message names a file as the compiler was given it, from a folder that we do not know. It is
/// the last one that was opened by that name.
std::string users_file(const Attempt& attempt, std::string_view name) {
  if (attempt.name_of) return attempt.name_of(name);
  fs::path path = name;
  if (path.is_relative()) {
    const auto is_it = [&](const fs::path& file) {
      return file.native().ends_with("/" + std::string(name)) && fs::exists(file);
    };
    const auto opened = std::find_if(attempt.opened.rbegin(), attempt.opened.rend(), is_it);
    path = opened != attempt.opened.rend() ? *opened : fs::absolute(path);
  }
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && !lines::is_library_file(path) ? shown_name(path)
                                                                             : "";
}

compile::Diagnosis diagnosis_of(const Attempt& attempt) {
  std::map<std::string, std::string, std::less<>> known;
  compile::Diagnosis said = compile::diagnose(attempt.outcome.output, [&](std::string_view name) {
    auto [entry, is_new] = known.try_emplace(std::string(name));
    if (is_new && !name.empty()) entry->second = users_file(attempt, name);
    return entry->second;
  });
  // The linker names nvcc's temporary files: /tmp/tmpxft_00007475_00000000-6_main.o is main.o.
  static const std::regex temporary(R"(/[^ :']*tmpxft_[0-9a-f_]+-\d+_)");
  said.text = std::regex_replace(said.text, temporary, "");
  said.message = std::regex_replace(said.message, temporary, "");
  return said;
}

/// The first complaint of make, CMake or the linker itself; an empty message if there is none.
compile::Diagnosis complaint_in(const std::string& text, const Attempt& attempt) {
  static const std::regex make_error(R"((.+):(\d{1,9}): \*\*\* (.*?)\.? +Stop\.)");
  static const std::regex cmake_error(R"(CMake Error at (.+):(\d{1,9})( \(.*\))?:)");
  static const std::regex placeless(
      R"((?:\S*ld\S*: (?=cannot)|make\S*: \*\*\* (?=No)|make\S*: (?!\*)|CMake Error: |)"
      R"(\S*sh: (?:line )?\d+: (?=\S*/nvcc:))(.*?)(\.? +Stop\.)?)");
  const Words lines = split(text, '\n');
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::smatch match;
    const bool of_make = std::regex_match(lines[at], match, make_error);
    if (of_make || std::regex_match(lines[at], match, cmake_error)) {
      const std::string next(at + 1 < lines.size() ? trim(lines[at + 1]) : "CMake failed");
      return {.message = of_make ? match.str(3) : next,
              .place = {.file = users_file(attempt, match.str(1)), .line = std::stoi(match[2])}};
    }
    if (std::regex_match(lines[at], match, placeless)) return {.message = match[1]};
  }
  return {};
}

std::string help_for(const Failure& failure, const Project& project) {
  const std::string& message = failure.message;
  const bool of_files = project.kind == Project::Kind::files;
  const auto add_flag = [&](std::string_view flag) {
    return of_files ? fmt::format("add --nvcc \"{}\"", flag) : fmt::format("build with {}", flag);
  };
  if (std::string advice = compile::outdated_advice(message, failure.detail); !advice.empty()) {
    return advice;
  }
  if (contains(message, "undefined reference to `main'")) {
    return "name the file that has main too; a lab's solution has none, and is run by "
           "`overlab check`";
  }
  if (contains(message, "multiple definition of `main'")) {
    return "these files are several programs; name those of one";
  }
  if (contains(message, "undefined reference to `omp_")) return add_flag("-Xcompiler -fopenmp");
  if (contains(message, "undefined reference")) {
    const ClosedLibrary* library = closed_library_missed_by(message);
    if (library != nullptr) return add_flag("-l" + std::string(library->file));
    return of_files ? "name every source file of the program" : "";
  }
  if (contains(message, "Unresolved extern function") ||
      contains(message, "separate compilation")) {
    return add_flag("-rdc=true");
  }
  if (contains(message, "/nvcc: No such file") || contains(message, "/nvcc: not found")) {
    return "the build names another machine's toolkit; write plain `nvcc` there";
  }
  if (message.starts_with("missing separator")) return "a command's line must start with a tab";
  if (message.ends_with(": No such file or directory") && !failure.site.frames.empty()) {
    return "put the header beside the file, or " + add_flag("-IFOLDER");
  }
  const bool is_host_file = !failure.site.frames.empty() &&
                            is_source_name(failure.site.frames[0].file) &&
                            !failure.site.frames[0].file.ends_with(".cu");
  if (is_host_file && (contains(failure.detail, "__global__") || contains(failure.detail, "<<<"))) {
    return "nvcc compiles kernels and launches only in a file whose name ends in .cu";
  }
  if (contains(failure.detail, "At end of source")) {
    return "a brace, a bracket or a comment is not closed";
  }
  return "";
}

void refuse_wrong_call(const std::string& text, const std::string& message,
                       const Project& project) {
  const bool flag_is_wrong = text.starts_with("nvcc fatal") && !contains(message, "host compiler");
  if (project.kind == Project::Kind::files && flag_is_wrong && !project.nvcc_flags.empty()) {
    throw InputError(fmt::format("nvcc refuses the flags of --nvcc: {}", message));
  }
  if (!project.target.empty() &&
      message == fmt::format("No rule to make target '{}'", project.target)) {
    throw InputError(fmt::format("{} has no target {}", project.files[0].string(), project.target));
  }
  if (message == "No targets") {
    throw InputError(
        fmt::format("{} has no targets, so it builds no program; name the source files",
                    project.files[0].string()));
  }
}

}  // namespace

std::string shown_name(const fs::path& file) {
  // The links that a build leaves in the cache lead to the user's files.
  static const std::string cache = fs::weakly_canonical(layout::cache_dir()).string() + '/';
  std::error_code ignored;
  return lines::from_current_folder(file.native().starts_with(cache)
                                        ? fs::weakly_canonical(file, ignored)
                                        : file.lexically_normal());
}

std::string output_of(const Attempt& attempt) { return diagnosis_of(attempt).text; }

std::optional<Failure> failure_of(const Attempt& attempt, const Project& project) {
  if (attempt.outcome.succeeded()) return std::nullopt;
  compile::Diagnosis said = diagnosis_of(attempt);
  const std::string text = said.text;
  if (!said.machine_trouble.empty()) return compile::machine_failure(said.machine_trouble, text);
  if (attempt.outcome.ending != sandbox::Ending::exited) {
    return compile::machine_failure("the build " + attempt.outcome.describe(), text);
  }
  if (contains(text, "unsupported GNU version") || contains(text, "host compiler properties")) {
    return compile::machine_failure("nvcc has no host compiler that it accepts", text);
  }

  const bool made_a_program = project.kind == Project::Kind::make && !attempt.programs.empty();
  if (made_a_program && said.place.line == 0 && !contains(text, "ld returned") &&
      !contains(text, " fatal ") && !contains(text, "No rule to make")) {
    return std::nullopt;
  }
  if (said.message.empty() || said.message.starts_with("ld returned") ||
      contains(text, "CMake Error")) {
    said = complaint_in(text, attempt);
  }
  refuse_wrong_call(text, said.message, project);

  Failure failure{.kind = Failure::Kind::compile,
                  .message = said.message.empty() ? "the build failed" : said.message,
                  .detail = text};
  if (!said.place.file.empty()) failure.site.frames = {said.place};
  failure.help = help_for(failure, project);
  return failure;
}

}  // namespace overlab::project
