#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/digest.h"
#include "base/sandbox/process.h"
#include "run/compile/compile.h"

namespace overlab::compile {

using Words = std::vector<std::string>;

/// A private folder that holds a copy of the sources, in which nvcc runs. nvcc passes file names
/// to a shell unescaped, so it is only ever given names of our choosing, relative to this folder.
class Stage {
 public:
  /// Throws MachineError.
  Stage(const Toolkit& toolkit, const Sources& sources, const Options& options);

  /// Where the main file is, and nvcc runs.
  const fs::path& dir() const { return dir_; }

  /// Adds the architecture and the host compiler to `arguments`.
  sandbox::Outcome nvcc(const Words& arguments) const;

  /// Runs only the host's side of what `nvcc(arguments)` would, for sources with no device code.
  /// Nothing, if this nvcc's steps are not the ones that we know.
  std::optional<sandbox::Outcome> host_steps(const Words& arguments) const;

 private:
  sandbox::Command command(Words argv) const;
  Words nvcc_words(const Words& arguments, int architecture) const;

  const Toolkit& toolkit_;
  const Options& options_;
  TempDir top_;
  fs::path dir_;
};

/// Lets a sandbox see the toolkit and its host compiler.
void show_compilers(sandbox::Isolation& isolation, const Toolkit& toolkit);

/// Adds all that decides a compile's result besides its sources and arguments.
void add_compiler(Digest& key, const Toolkit& toolkit, const Options& options);

}  // namespace overlab::compile
