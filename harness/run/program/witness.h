#pragma once

#include "judge/analysis.h"
#include "run/program/runs.h"

namespace overlab::program {

/// A program's lines of output, with every figure that looks like a time or a rate made alike.
std::vector<std::string> without_times(const std::vector<std::string>& lines);

/// The first that is an error between two operations, or null.
const Finding* first_race(const Analysis& analysis);

/// Runs the program with the first operation of its first race held back. There is a witness if a
/// line of its output then changes, and if the output is the same from run to run otherwise.
std::optional<Witness> find_witness(const Trace& trace, const Analysis& analysis, Runs& runs);

}  // namespace overlab::program
