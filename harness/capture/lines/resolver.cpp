#include "capture/lines/resolver.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "capture/lines/module.h"
#include "capture/lines/ownership.h"

namespace overlab::lines {
namespace {

constexpr std::size_t most_frames_without_lines = 3;
constexpr std::uintmax_t largest_source = 4 << 20;

bool is_below(const fs::path& file, const fs::path& folder) {
  const fs::path relative = file.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

std::string from_current_folder(const fs::path& file) {
  std::error_code ignored;
  const fs::path folder = fs::current_path(ignored);
  return (is_below(file, folder) ? file.lexically_relative(folder) : file).string();
}

Resolver::Resolver(Options options) : options_(std::move(options)) {
  if (!options_.shown_name) options_.shown_name = from_current_folder;
}

Resolver::~Resolver() = default;

Module* Resolver::open(const std::string& path) {
  const fs::path& only = options_.only_module;
  if (only.empty() ? is_system_module(path) : fs::path(path).filename() != only.filename()) {
    return nullptr;
  }
  const fs::path file = only.empty() ? fs::path(path) : only;
  auto& module = modules_[file.string()];
  if (!module) module = std::make_unique<Module>(file);
  return module.get();
}

void Resolver::resolve(Trace& trace) {
  for (; resolved_ < trace.sites.size(); ++resolved_) {
    trace.sites[resolved_] = resolve(trace.sites[resolved_]);
  }
}

Site Resolver::resolve(const Site& site) {
  std::vector<Frame> frames;
  for (const Frame& recorded : site.frames) {
    if (recorded.line > 0) {  // a kernel's own line, which its code names
      frames.push_back(recorded);
      continue;
    }
    Module* module = open(recorded.module);
    if (module == nullptr) continue;
    for (Frame& frame : module->frames_at(recorded.offset)) {
      if (frame.line <= 0) {
        frame = {.function = frame.function,
                 .module = fs::path(recorded.module).filename(),
                 .offset = recorded.offset};
      }
      frames.push_back(std::move(frame));
    }
  }
  drop_launch_stubs(frames);

  Site with_lines;
  Site without;
  std::string library;  // the outermost below the user's innermost line
  for (Frame& frame : frames) {
    if (std::string name = library_of(frame); !name.empty() && with_lines.frames.empty()) {
      library = std::move(name);
    }
    if (frame.line > 0) {
      frame.file = is_library_file(frame.file) ? "" : options_.shown_name(frame.file);
      if (!frame.file.empty()) with_lines.frames.push_back(std::move(frame));
    } else if (without.frames.size() < most_frames_without_lines && !frame.function.empty() &&
               !is_library_function(frame.function)) {
      without.frames.push_back(std::move(frame));
    }
  }
  return {std::move(with_lines.frames.empty() ? without : with_lines).frames, library};
}

std::optional<Frame> Resolver::find_definition(std::string_view function) {
  std::optional<Frame> frame;
  if (!options_.only_module.empty()) frame = open(options_.only_module)->find_definition(function);
  if (frame) frame->file = options_.shown_name(frame->file);
  return frame && !frame->file.empty() ? frame : std::nullopt;
}

void load_sources(Trace& trace, const fs::path& folder) {
  std::set<std::string> names;
  for (const Site& site : trace.sites) {
    for (const Frame& frame : site.frames) {
      if (frame.line > 0 && !trace.sources.contains(frame.file)) names.insert(frame.file);
    }
  }
  std::error_code error;
  for (const std::string& name : names) {
    const fs::path file = folder / name;
    if (!fs::is_regular_file(file, error) || fs::file_size(file, error) > largest_source) continue;
    try {
      trace.sources[name] = valid_utf8(read_file(file));
    } catch (const InputError&) {
      continue;  // findings still name the file and the line
    }
  }
}

}  // namespace overlab::lines
