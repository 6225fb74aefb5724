#pragma once

#include "base/descriptor.h"
#include "base/sandbox/keeper/protocol.h"
#include "base/sandbox/process.h"
#include "base/sandbox/view.h"

namespace overlab::sandbox {

/// What one confined command needs around it, for as long as it runs. Only Process uses it.
class Enclosure {
 public:
  /// Throws MachineError if the command cannot be confined as it asks.
  Enclosure(const Command& command, const fs::path& keeper, const fs::path& program);
  Enclosure(const Enclosure&) = delete;
  ~Enclosure();

  std::vector<std::string> launcher;  ///< the words that go before the keeper's
  std::map<std::string, std::string> environment;
  fs::path home;                   ///< empty at first, and its own
  std::vector<fs::path> writable;  ///< all that counts as its disk use
  keeper::Restrictions restrictions;
  Descriptor ruleset;  ///< Landlock's, or none

 private:
  void use_bubblewrap(const Command& command, const std::vector<fs::path>& programs);
  void use_restrictions(const Command& command, const fs::path& program, Confinement confinement);
  void lend_writable_folders();

  std::optional<TempDir> scratch_;
};

/// A Landlock ruleset that allows the view, /proc and a few harmless devices, and no other file.
/// Throws MachineError if the kernel has no Landlock.
Descriptor landlock_ruleset(const View& view);

}  // namespace overlab::sandbox
