#pragma once

#include <memory>
#include <set>

#include "base/sandbox/process.h"
#include "model/trace/trace.h"
#include "run/cases/settings.h"
#include "run/submitted/submitted.h"

namespace overlab::cases {

/// One run of a program, with the files that it left.
struct Run {
  TempDir folder;
  sandbox::Outcome outcome;
  Trace trace;

  fs::path work() const { return fs::canonical(folder.path()) / "work"; }  ///< where it started
  fs::path ledger() const { return fs::canonical(folder.path()) / "ledger"; }

  /// A plain file that it wrote there; nothing if there is none.
  std::optional<std::string> read_output_file(const std::string& name) const;
};

enum class Way : std::uint8_t {
  simulated,  ///< gives the order, the footprints and a ledger
  timed,      ///< on the GPU, as are the next two
  ledger,
  exact,
};

/// A program, and one of its lab's cases.
struct Trial {
  const Lab& lab;
  const ProgramCase& program_case;
  const submitted::Program& program;
  const Settings& settings;

  const AnswerRule& rule() const { return lab.rubric.program->answer; }

  /// Whether it calls a library that the simulator lacks.
  bool needs_gpu() const;

  /// Runs it in a new folder that holds the lab's provided files. On the simulator, the results of
  /// the `spoiled` operations do not reach the host. Throws MachineError.
  std::unique_ptr<Run> run(Way way, const std::set<Id>& spoiled = {}) const;
};

/// Names a limit that the program passed, or the signal that ended it before it called CUDA.
void explain_end(Trace& trace, const sandbox::Outcome& outcome);

}  // namespace overlab::cases
