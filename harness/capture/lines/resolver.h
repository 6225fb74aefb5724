#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "model/trace/trace.h"

namespace overlab::lines {

class Module;

/// Turns recorded addresses into source lines, inlined functions included. It keeps the user's
/// own frames: not those of the toolkit, Thrust, the standard library, nvcc's stubs or overlab.
class Resolver {
 public:
  struct Options {
    /// When set, no other file is opened, whatever a trace names: only frames of a module with
    /// this file name are kept, and they are read from here.
    fs::path only_module;
    /// The name to show for a source file, given its absolute path as compiled; an empty name
    /// drops the frame. By default, a file below the current folder is named relative to it.
    std::function<std::string(const fs::path&)> shown_name;
  };

  explicit Resolver(Options options);
  ~Resolver();

  /// Resolves the sites that were added since the last time.
  void resolve(Trace& trace);
  /// With no line information, the site keeps its innermost functions, with line 0.
  Site resolve(const Site& site);

  /// Where `only_module` defines the function of this plain name ("run") at global scope.
  std::optional<Frame> find_definition(std::string_view function);

 private:
  Module* open(const std::string& path);

  Options options_;
  std::map<std::string, std::unique_ptr<Module>> modules_;
  std::size_t resolved_ = 0;
};

/// An absolute path, made relative if it lies below the current folder.
std::string from_current_folder(const fs::path& file);

/// Reads into Trace::sources the files that its sites name, relative to `folder`. A program can
/// name any file with #line, so this is only for one that the user runs as their own.
void load_sources(Trace& trace, const fs::path& folder);

}  // namespace overlab::lines
