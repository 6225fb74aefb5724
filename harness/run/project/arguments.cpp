#include "run/project/arguments.h"

#include <algorithm>
#include <cstdlib>

namespace overlab::project {
namespace {

/// The default of CUDA 13's nvcc. Taking it with every toolkit gives the same PTX on all of them.
constexpr int usual_architecture = 75;

bool is_among(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, word) > 0;
}

bool has_any(const Words& words, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(words, [&](const auto& word) { return is_among(word, choices); });
}

Words without(Words words, std::initializer_list<std::string_view> unwanted) {
  std::erase_if(words, [&](const auto& word) { return is_among(word, unwanted); });
  return words;
}

/// The first architecture in an option's value: "90a" in "arch=compute_90a,code=sm_90a".
std::string architecture_in(const std::string& value) {
  const std::size_t virtual_one = value.find("compute_");
  const std::size_t start =
      value.find_first_of("0123456789", virtual_one == value.npos ? 0 : virtual_one);
  if (start == value.npos) return "";
  return value.substr(start, value.find_first_not_of("0123456789af", start) - start);
}

int number_of(const std::string& architecture) { return std::atoi(architecture.c_str()); }

std::string code_option(const Words& named, Architectures architectures) {
  std::string chosen;
  for (const std::string& one : named) {
    if (number_of(one) < architectures.oldest) continue;
    if (chosen.empty() || number_of(one) < number_of(chosen)) chosen = one;
  }
  if (chosen.empty()) {
    const int gpu = architectures.gpu != 0 ? architectures.gpu : usual_architecture;
    chosen = std::to_string(std::max(std::min(gpu, usual_architecture), architectures.oldest));
  }
  // A letter, as in 90a, ties the code to that one GPU.
  const bool is_portable = chosen == std::to_string(number_of(chosen));
  const std::string machine = is_portable && architectures.gpu > number_of(chosen)
                                  ? std::to_string(architectures.gpu)
                                  : chosen;
  return "-gencode=arch=compute_" + chosen + ",code=[sm_" + machine + ",compute_" + chosen + "]";
}

}  // namespace

Tool tool_named(std::string_view name) {
  name = name.substr(0, name.find_last_not_of("-.0123456789") + 1);
  name = name.substr(name.rfind('-') + 1);
  if (name == "nvcc") return Tool::nvcc;
  if (is_among(name, {"gcc", "g++", "cc", "c++", "clang", "clang++"})) return Tool::host_compiler;
  if (is_among(name, {"ld", "ld.bfd", "ld.gold", "gold", "lld", "mold"})) return Tool::linker;
  return Tool::other;
}

Words nvcc_arguments(const Words& words, Architectures architectures) {
  // These make no host code, and take exactly one architecture.
  if (has_any(words, {"-ptx", "--ptx", "-cubin", "--cubin", "-optix-ir", "--optix-ir"})) {
    return words;
  }
  Words kept;
  Words named;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::size_t equals = words[at].find('=');
    const std::string option = words[at].substr(0, equals);
    const bool has_value = equals != std::string::npos || at + 1 < words.size();
    const bool names_code = is_among(option, {"-code", "--gpu-code"});
    const bool names_architecture =
        is_among(option, {"-arch", "--gpu-architecture", "-gencode", "--generate-code"});
    if (!has_value || !(names_code || names_architecture)) {
      kept.push_back(words[at]);
      continue;
    }
    const std::string value = equals != std::string::npos ? words[at].substr(equals) : words[++at];
    if (names_code) continue;
    named.push_back(value.ends_with("native") ? std::to_string(architectures.gpu)
                                              : architecture_in(value));
  }
  // Link-time optimisation leaves no PTX.
  kept = without(std::move(kept), {"-dlto", "--dlink-time-opt"});
  kept.push_back(code_option(named, architectures));
  if (!has_any(kept, {"-G", "--device-debug"})) kept.emplace_back("-lineinfo");
  return kept;
}

Words linker_arguments(const Words& words, const std::string& runtime_folder) {
  if (has_any(words, {"-r", "--relocatable", "-static", "--version", "--help"})) return words;
  // CMake tries the linker's options with no input. Given a library, it would leave an a.out.
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  if (std::ranges::all_of(words, is_option)) return words;
  // Once the shared runtime has defined a name, the linker takes nothing from the static one,
  // however that is asked for.
  Words adjusted = {"--push-state", "--no-as-needed", "-lcudart", "--pop-state"};
  for (const std::string& word : without(words, {"-s", "--strip-all", "-S", "--strip-debug"})) {
    if (word != "-lcuda") {
      adjusted.push_back(word);
      continue;
    }
    // Many Makefiles name the driver's library without using it, and a laptop has none to load.
    adjusted.insert(adjusted.end(), {"--push-state", "--as-needed", word, "--pop-state"});
  }
  adjusted.emplace_back("--enable-new-dtags");
  if (!runtime_folder.empty()) {
    adjusted.insert(adjusted.end(), {"-L", runtime_folder, "-rpath", runtime_folder});
  }
  return adjusted;
}

}  // namespace overlab::project
