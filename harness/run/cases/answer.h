#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/cases/attempt.h"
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

/// What is wrong with the answer on a GPU, when the simulator's was right. `gpu` kept a ledger if
/// the lab goes by transfers. Nothing if it is right there too, or cannot be seen.
std::optional<WrongAnswer> confirm_transfers(const Trial& trial, const Run& run,
                                             const Attempt& attempt, const Run& gpu);
std::optional<WrongAnswer> confirm_output(const Trial& trial, const Run& gpu);

}  // namespace overlab::cases
