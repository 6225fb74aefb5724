#include "run/cases/checker.h"

#include <fmt/core.h>
#include <unistd.h>

#include <mutex>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"
#include "run/compile/toolkit.h"

namespace overlab::cases {
namespace {

constexpr std::chrono::minutes checker_time(2);
constexpr std::size_t longest_message = 2000;

bool is_cpp(const fs::path& file) { return project::is_source_name(file); }

/// In the cache, which is out of a submission's reach.
fs::path compiled_checker(const Lab& lab, const Settings& settings) {
  const fs::path program =
      settings.cache / "checkers" / Digest().add(lab.version.runs).add(lab.checker.native()).str();
  static std::mutex compiling;
  const std::lock_guard lock(compiling);
  if (is_file(program)) return program;

  const compile::Toolkit toolkit = compile::require_toolkit();
  fs::create_directories(program.parent_path());
  const TempDir scratch(program.parent_path());
  const fs::path made = fs::absolute(scratch.path() / "checker");
  const std::string compiler = toolkit.host_compiler.empty() ? "g++" : toolkit.host_compiler;
  const sandbox::Outcome outcome =
      sandbox::run({.argv = {compiler, "-std=c++17", "-O2", "-x", "c++", lab.checker, "-o", made},
                    .limits = {.time = checker_time}});
  if (!outcome.succeeded()) {
    throw InputError("the checker {} does not compile:\n{}", lab.checker, outcome.output);
  }
  fs::rename(made, program);
  return program;
}

/// A script may have lost its mode in an archive, so its first line is honoured here.
std::vector<std::string> checker_words(const Lab& lab, const Settings& settings) {
  if (is_cpp(lab.checker)) return {fs::absolute(compiled_checker(lab, settings))};
  const std::string text = read_file(lab.checker);
  std::vector<std::string> words;
  if (text.starts_with("#!")) {
    words = split(trim(std::string_view(text).substr(2, text.find('\n') - 2)), ' ');
    std::erase(words, "");
  } else if (::access(lab.checker.c_str(), X_OK) != 0) {
    throw InputError(
        "the checker {} cannot be run; begin it with a line such as #!/usr/bin/env python3",
        lab.checker);
  }
  words.push_back(lab.checker);
  return words;
}

Opinion complaint_of(const std::string& said) {
  constexpr std::string_view marker = "\nhelp:";
  const std::size_t help = said.rfind(marker);
  if (help == said.npos) return {Opinion::Kind::wrong, said};
  return {Opinion::Kind::wrong, std::string(trim(said.substr(0, help))),
          std::string(trim(said.substr(help + marker.size())))};
}

}  // namespace

void prepare_checker(const Lab& lab, const Settings& settings) {
  if (!lab.checker.empty()) checker_words(lab, settings);
}

Opinion ask_checker(const Trial& trial, const fs::path& folder) {
  std::vector<std::string> words = checker_words(trial.lab, trial.settings);
  const std::vector<std::string>& arguments = trial.program_case.arguments;
  words.insert(words.end(), arguments.begin(), arguments.end());
  const sandbox::Outcome outcome = sandbox::run(
      {.argv = std::move(words),
       .directory = folder,
       .environment = {{"OVERLAB_CASE", trial.program_case.id},
                       {"OVERLAB_LAB", trial.lab.dir},
                       {"OVERLAB_TOLERANCE", fmt::format("{}", trial.rule().tolerance)}},
       .streams = sandbox::Streams::separate,
       .limits = {.time = checker_time}});
  if (outcome.succeeded()) return {Opinion::Kind::right};
  const std::string said(trim(outcome.output).substr(0, longest_message));
  if (outcome.ending == sandbox::Ending::exited && outcome.code == 1 && !said.empty()) {
    return complaint_of(said);
  }
  const std::string_view errors = trim(outcome.errors);
  const std::string_view last_line = errors.substr(errors.rfind('\n') + 1);
  return {Opinion::Kind::undecided,
          fmt::format("the lab's checker {}{}{}", outcome.describe(), errors.empty() ? "" : ": ",
                      last_line.substr(0, longest_message))};
}

}  // namespace overlab::cases
