#pragma once

#include "judge/findings.h"

namespace overlab::analysis {

/// Folds the calls that break one rule into a finding for each line, and counts them.
class ByLine {
 public:
  ByLine(const Trace& trace, Findings& findings) : trace_(trace), findings_(findings) {}

  /// `describe` fills in the finding for a line's first call, and for one that is more severe. A
  /// call that is noted several times in a row counts once.
  Finding& note(Id id, Code code, Severity severity, auto describe) {
    const Call& call = trace_.calls[id];
    auto& [finding, last] = found_[findings_.line_of(call)];
    if (last == none || severity < finding.severity) {
      finding = findings_.at(call.site, code, severity);
      describe(finding);
    } else if (last != id) {
      finding.count += call.repeats;
    }
    last = id;
    mark(finding.calls, id);
    return finding;
  }

  void report() && {
    for (auto& [line, entry] : found_) findings_.add(line, std::move(entry.finding));
  }

 private:
  struct Entry {
    Finding finding;
    Id last = none;
  };

  const Trace& trace_;
  Findings& findings_;
  std::map<Line, Entry> found_;
};

}  // namespace overlab::analysis
