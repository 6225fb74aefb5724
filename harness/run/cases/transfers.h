#pragma once

#include "run/cases/array_files.h"
#include "run/cases/checker.h"

namespace overlab::cases {

/// Shows a run's attempts to the lab's checker.
class TransferChecker {
 public:
  TransferChecker(const Trial& trial, const Run& run, const Flows& flows)
      : trial_(trial), run_(run), flows_(flows), ledger_(run.ledger()) {}

  /// On random inputs if the lab has them and the operations can be replayed; else nothing.
  std::optional<Opinion> on_random_inputs(const Attempt& attempt) const;

  /// On the bytes that the program moved.
  Opinion on_own_inputs(const Attempt& attempt) const;

  /// On the bytes that the same calls moved in another run.
  Opinion in_other_run(const Attempt& attempt, const Run& other) const;

 private:
  Opinion on_bytes(const Attempt& attempt, const ReadPiece& read) const;

  const Trial& trial_;
  const Run& run_;
  const Flows& flows_;
  const ledger::Reader ledger_;
};

}  // namespace overlab::cases
