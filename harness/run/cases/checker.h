#pragma once

#include <string>

#include "run/cases/run.h"

namespace overlab::cases {

/// What was made of an answer.
struct Opinion {
  enum class Kind : std::uint8_t { right, wrong, undecided };

  Kind kind = Kind::undecided;
  std::string message;  ///< why it is not right
  std::string help;     ///< the checker's own advice, if it has any

  bool is_right() const { return kind == Kind::right; }
};

/// Compiles the lab's checker if it is C++, once. Throws InputError if it does not compile.
void prepare_checker(const Lab& lab, const Settings& settings);

/// Runs the lab's checker in the folder, with the case's arguments. It exits with 0 for a right
/// answer, and with 1 for a wrong one, after printing why, and perhaps a last line that begins
/// with "help:". Anything else decides nothing.
Opinion ask_checker(const Trial& trial, const fs::path& folder);

}  // namespace overlab::cases
