#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/cases/attempt.h"
#include "run/cases/checker.h"
#include "run/cases/run.h"

namespace overlab::cases {

/// What was found of one run's answer.
struct Answer {
  std::vector<Attempt> right;
  std::optional<WrongAnswer> wrong;
  std::string undecided;  ///< why it is neither
};

/// By the bytes that went up and came down, which the lab's checker is given. `gpu` is a run that
/// kept a ledger, for when `run` is a GPU's and has none.
Answer judge_transfers(const Trial& trial, const Run& run, const Run* gpu);

/// By what the program printed and wrote.
Answer judge_output(const Trial& trial, const Run& run);

/// For a lab whose checker or solution is not here: every attempt of a fair size is taken as right.
Answer take_on_trust(const Run& run);

/// Of an attempt that was right on the simulator, by the ledger that a GPU's run kept.
Opinion confirm_transfers(const Trial& trial, const Run& run, const Attempt& attempt,
                          const Run& gpu);

/// Of what a run printed and wrote, whatever work that came from.
Opinion opinion_of_output(const Trial& trial, const Run& run);

}  // namespace overlab::cases
