// Starts a compiler or a linker again, with other arguments, before its main function runs.
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/environment.h"
#include "run/project/arguments.h"
#include "run/project/hook/settings.h"

namespace overlab::project::hook {
namespace {

/// Names the process and the program whose arguments have been changed already.
constexpr const char* adjusted_variable = "OVERLAB_BUILD_ADJUSTED";

int number_in(const char* variable) { return std::atoi(environment_value(variable).c_str()); }

Words lines_in(const char* variable) {
  const std::string text = environment_value(variable);
  Words lines;
  for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != text.npos;) {
    lines.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return lines;
}

Words adjusted(Tool tool, Words words) {
  if (tool == Tool::linker) return linker_arguments(words, environment_value(runtime_variable));
  // Clang's driver runs itself with -cc1, for steps that take other options.
  if (words[0].starts_with("-cc1")) return words;
  const Words flags = lines_in(tool == Tool::nvcc ? nvcc_flags_variable : host_flags_variable);
  words.insert(words.end(), flags.begin(), flags.end());
  if (tool == Tool::host_compiler) return words;
  return nvcc_arguments(words,
                        {.oldest = number_in(oldest_variable), .gpu = number_in(gpu_variable)});
}

bool names_a_skipped_source(const Words& words) {
  const Words skipped = lines_in(skipped_variable);
  return !skipped.empty() && std::ranges::any_of(words, [&](const std::string& word) {
    std::error_code ignored;
    return std::ranges::count(skipped, std::filesystem::canonical(word, ignored).native()) > 0;
  });
}

/// glibc gives a library's constructors the program's arguments.
[[gnu::constructor]] void adjust(int argc, char** argv) {
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const Tool tool = tool_named(program.filename().native());
  const std::string mark = std::to_string(::getpid()) + program.string();
  if (tool == Tool::other || argc < 2 || environment_value(adjusted_variable) == mark) return;
  if (names_a_skipped_source({argv + 1, argv + argc})) ::_exit(0);

  Words words = adjusted(tool, {argv + 1, argv + argc});
  std::vector<char*> pointers = {argv[0]};
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  ::setenv(adjusted_variable, mark.c_str(), 1);
  ::execv(program.c_str(), pointers.data());
}

}  // namespace
}  // namespace overlab::project::hook
