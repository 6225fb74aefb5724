#pragma once

#include <map>
#include <tuple>

#include "judge/finding.h"
#include "model/trace/trace.h"

namespace overlab::analysis {

/// What findings are folded by: a source line or, where there is none, the caller and the call.
using Line = std::pair<Id, Id>;

/// Collects findings, one for each code and line.
class Findings {
 public:
  explicit Findings(const Trace& trace);

  Line line_of(Id site, Id call_name) const;
  Line line_of(const Call& call) const { return line_of(call.site, call.name); }

  /// A finding at a site, with the site's callers as related lines.
  Finding at(Id site, Code code, Severity severity) const;
  static Finding at(const Site& site, Code code, Severity severity);
  /// The error that a failure to compile or to finish is.
  static Finding of(const Failure& failure);
  /// A finding at the definition of a solution's function, when no call is to blame.
  Finding in(const std::string& function, Code code, Severity severity) const;
  Related related(Id site, std::string message) const;

  /// "line 21", or the best that can be said without one.
  std::string where(Id site) const;
  /// "here", or the name of the call and its caller where there is no line to point at.
  std::string here(const Call& call) const;

  /// Of two findings with one code and line the more severe stays, and else the earlier.
  void add(Line line, Finding finding);
  /// Adds the other's findings, none of them more severe than `most`.
  void absorb(Findings other, Severity most);

  bool has_error() const;
  bool has_error(Code code) const;
  /// Whether an error says that the answer is wrong, or right by luck.
  bool has_wrong_answer() const;
  Finding* first_error(Code code);
  std::vector<Finding*> errors(Code code);

  /// Says why no grade may be given. The first reason stands.
  void leave_unjudged(std::string reason) {
    if (unjudged_.empty()) unjudged_ = std::move(reason);
  }
  const std::string& unjudged() const { return unjudged_; }

  /// Leaves out a slow-down that a more specific finding on the same line explains.
  std::vector<Finding> take() &&;

 private:
  const Trace& trace_;
  std::string unjudged_;
  std::vector<Id> line_of_site_;
  std::vector<std::pair<Line, Finding>> findings_;
  std::map<std::pair<Line, Code>, std::size_t> index_;
};

/// Notes an id on a finding, up to a few hundred.
void mark(std::vector<Id>& ids, Id id);

/// "upload", "kernel transform".
std::string describe(const Trace& trace, const Operation& operation);

/// " on device 1" where the work uses several devices, and else nothing.
std::string on_device(const Trace& trace, const Operation& operation);

/// "once", "8 times".
std::string times(std::uint64_t count);

}  // namespace overlab::analysis
