#include "run/check/imports.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "capture/lines/module.h"
#include "lab_api/definition.h"

namespace overlab::check {
namespace {

/// What the function does that a solution must not; empty if it is allowed.
std::string_view objection_to(std::string_view name) {
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  if (name.starts_with("cupti") || name.find("7overlab") != name.npos ||
      name.starts_with("overlab_") || among({"ptrace", "process_vm_readv", "process_vm_writev"})) {
    return "reaches into overlab's recorder";
  }
  if ((name.starts_with("cu") && name.size() > 2 && std::isupper(name[2]) != 0) ||
      name.starts_with("cudaGetDriverEntryPoint") || name == "cudaGetExportTable") {
    return "belongs to CUDA's driver API, and the labs are about the runtime API";
  }
  if (among({"dlopen", "dlmopen", "dlsym", "dlvsym"})) return "loads other code";
  if (among({"fork",         "_Fork",   "__fork",  "vfork",  "forkpty", "daemon",
             "clone",        "__clone", "system",  "popen",  "wordexp", "posix_spawn",
             "posix_spawnp", "execl",   "execle",  "execlp", "execv",   "execve",
             "execveat",     "execvp",  "execvpe", "fexecve"})) {
    return "starts another process";
  }
  return {};
}

bool in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Whether `name` is followed by a bracket, if `called`, outside a // comment.
bool mentions(std::string_view line, std::string_view name, bool called) {
  line = line.substr(0, line.find("//"));
  for (std::size_t at = line.find(name); at != line.npos; at = line.find(name, at + 1)) {
    const std::string_view rest = line.substr(at + name.size());
    if ((at > 0 && in_name(line[at - 1])) || (!rest.empty() && in_name(rest[0]))) continue;
    if (!called || trim(rest).starts_with('(')) return true;
  }
  return false;
}

}  // namespace

Site first_mention(const compile::Sources& sources, std::string_view name) {
  for (const bool called : {true, false}) {
    for (const compile::SourceFile& file : sources.files) {
      int number = 0;
      for (const std::string& line : split(file.text, '\n')) {
        ++number;
        if (mentions(line, name, called)) return {{{.file = file.shown, .line = number}}};
      }
    }
  }
  return {};
}

std::vector<Failure> inspect_symbols(const fs::path& object, const compile::Sources& sources,
                                     lines::Resolver& resolver,
                                     const std::map<std::string, std::string>& kernels) {
  const lines::DynamicSymbols symbols = lines::Module(object).dynamic_symbols();
  if (symbols.imported.empty())
    throw MachineError("the compiled solution is cut short; delete overlab's cache");
  const auto refuse = [&](std::string_view name, std::string message, std::string help) {
    const std::optional<Frame> frame = resolver.find_definition(name);
    Site site = frame ? Site{{*frame}} : first_mention(sources, name);
    if (site.frames.empty()) site.frames.push_back({.file = sources.main().shown, .line = 1});
    return std::vector{
        Failure{Failure::Kind::compile, std::move(message), std::move(help), "", site}};
  };

  if (symbols.defined.contains("main")) {
    return refuse("main", "a solution must not define main",
                  "remove it: the lab has the main, and calls your setup, run and teardown");
  }
  constexpr std::array signatures{"setup(Job& job)", "run(const Job& job)", "teardown(Job& job)"};
  std::vector<std::string> missing;
  std::string_view first_missing;
  for (std::size_t entry = 0; entry < signatures.size(); ++entry) {
    if (symbols.defined.contains(lab::entry_symbols[entry])) continue;
    if (missing.empty()) first_missing = lab::entry_names[entry];
    missing.emplace_back(signatures[entry]);
  }
  if (!missing.empty()) {
    return refuse(first_missing, "the solution does not define " + join(missing, " or "),
                  "define setup, run and teardown exactly as lab.h declares them, and not static");
  }
  const std::string bytes = read_file(object);
  for (const auto& [symbol, name] : kernels) {
    // A static or hidden kernel shows only by the function that launches it.
    if (!symbols.defined.contains(symbol) && !contains(bytes, "__device_stub_" + symbol)) continue;
    return refuse(name, fmt::format("the solution defines {}, which the lab supplies", name),
                  "remove your definition, and launch the kernel that lab.h declares");
  }

  // One finding: a fork and its exec are one mistake.
  for (const std::string& name : symbols.imported) {
    const std::string_view objection = objection_to(name);
    if (objection.empty()) continue;
    // CUDA's headers turn cuMemAlloc into cuMemAlloc_v2.
    const std::string written = name.substr(0, name.starts_with("cu") ? name.find('_') : name.npos);
    return {{.kind = Failure::Kind::forbidden,
             .message = fmt::format("a solution may not use {}: it {}", written, objection),
             .help = "use the CUDA runtime and the C++ standard library, threads included",
             .site = first_mention(sources, written)}};
  }
  return {};
}

}  // namespace overlab::check
