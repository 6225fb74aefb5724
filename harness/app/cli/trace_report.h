#pragma once

#include "app/cli/command.h"
#include "report/subject.h"

namespace overlab::cli {

/// Tells a terminal why nothing seems to happen after the program has ended.
void announce_long_rerun();

/// The options and the output that `trace` and `analyze` share.
struct TraceReport {
  bool json = false;
  std::string html;
  std::string perfetto;
  std::string fail_on;

  void bind(Arguments& arguments);
  /// Throws InputError for an option that is wrong, before any slow work.
  void check() const;
  /// Prints the report, writes the files that were asked for, and gives the exit code.
  Exit deliver(const report::Subject& subject, const report::Subject* before = nullptr) const;
};

}  // namespace overlab::cli
