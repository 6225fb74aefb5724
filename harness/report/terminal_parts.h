#pragma once

#include "report/style.h"
#include "report/subject.h"

// The blocks of the terminal report. Each ends with a newline, or is empty.
namespace overlab::report {

/// A row of blocks for each engine, in which the whole width stands for `length`.
std::string sketch_timeline(const Subject& subject, Nanos length, const Style& style);

/// A row for each phase, with a mark at the one that is shown. Empty unless there are several.
std::string phase_table(const Analysis& analysis, const Style& style);

/// A bar for each point of the program's sweep. Empty unless it makes one.
std::string sweep_chart(const Subject& subject, const Style& style);

/// As a compiler would print it.
std::string quote_finding(const Finding& finding, const Subject& subject, const Style& style);

/// Up to `most` lines of somebody's text, each behind `margin`, and how many more there were.
std::string quote_text(std::string_view text, std::string_view margin, std::size_t most,
                       const Style& style);

}  // namespace overlab::report
