#pragma once

#include <mutex>

#include "app/staff/grading/earlier.h"
#include "app/staff/grading/results.h"

namespace overlab::grading {

/// Where a report's plain text is, beside its page.
fs::path text_beside(const fs::path& page);

/// Writes each student's report, as a page and as text. Threads may share one.
class Reports {
 public:
  /// A lab's starter is run under `policy`, if its report compares with it.
  Reports(const Journal& journal, const Policy& policy);

  struct Content {
    const Person& person;
    const Lab& lab;
    const Result& result;  ///< with the TA's decisions
    const Writeups& writeups;
  };

  /// Returns the page, relative to the results' folder; empty if the kept trace is damaged. A
  /// report costs a second analysis, so one that is whole and would come out the same is kept.
  std::string write(const Content& content, Judged& judged, bool even_if_the_same) const;

 private:
  /// The starter's run, for a lab whose write-up compares with it; else null.
  const check::Checked* starter_of(const Lab& lab) const;

  const Journal& journal_;
  Policy policy_;
  mutable std::mutex starters_mutex_;  ///< held while one runs, so that it runs once
  mutable std::map<std::string, std::optional<check::Checked>> starters_;
};

}  // namespace overlab::grading
