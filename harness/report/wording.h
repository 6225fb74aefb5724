#pragma once

#include <array>

#include "judge/score/result.h"
#include "report/style.h"
#include "report/subject.h"

// What the terminal and the page both say, so that they say it alike.
namespace overlab::report {

/// "40/100", "unjudged", or for a trace "2 errors, 1 warning".
std::string verdict(const Subject& subject);

/// How the verdict should look: Tone::good, warning or error.
Tone verdict_tone(const Subject& subject);

/// Why there is no verdict; empty when there is one.
const std::string& why_unjudged(const Subject& subject);

/// Whether it earned some of its points, but not all.
bool is_partly_met(const Mark& mark);

/// "met", "partly", "skipped"; an answer to a question is "right" or "wrong".
std::string_view standing(const Mark& mark, bool question);

/// "40/40"; "-/20" while it is open; empty for a mark that is worth nothing.
std::string points_of(const Mark& mark);

/// "solution.cu:31". With no line, the calls at fault: "cudaMemcpyAsync in aten::item".
std::string location(const Finding& finding, const Trace& trace);

/// The span of the round, the phase or the pass that a finding's cost is a part of. It is 0 for a
/// finding of another case than the one that is shown.
double span_around(const Finding& finding, const Subject& subject);

/// "costs about 1.20 ms of 2.39 ms"; empty when the finding has no cost.
std::string cost(const Finding& finding, const Subject& subject);

/// "work", "baseline", "warm-up".
std::string_view to_string(PhaseRole role);

/// "phase 2 of 3, lines 20-22"; empty unless there are several.
std::string shown_phase(const Analysis& analysis);

/// "the case 'ragged'"; empty unless there are several.
std::string shown_case(const Trace& trace);

using PhaseRow = std::array<std::string, 7>;
inline const PhaseRow phase_headings = {"phase",   "role",   "span",   "overlap",
                                        "kernels", "copies", "streams"};
PhaseRow phase_row(const ProgramPhase& phase);

/// The first phases, at most this many, but always with the one that is shown.
std::vector<std::size_t> phases_to_list(const Analysis& analysis, std::size_t most);

/// "exited with status 3"; empty when the trace is not of a whole program.
std::string program_ending(const Trace& trace);

/// What the trace cannot show, as sentences.
std::vector<std::string> limits_of(const Trace& trace);

struct Figure {
  std::string label;
  std::string value;  ///< empty when this trace has no such figure
  std::string meaning;
};

/// The same labels in the same order for every trace.
std::vector<Figure> figures_of(const Metrics& metrics);

/// The numbers that a lab asked its solution for, in the round that is shown.
std::vector<Figure> reported_by(const Subject& subject);

}  // namespace overlab::report
