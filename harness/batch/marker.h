#pragma once

#include <mutex>

#include "batch/intake/choose.h"
#include "batch/results.h"
#include "batch/row.h"

namespace overlab::batch {

/// Takes one person from their files to their rows and reports. Threads may share one.
class Marker {
 public:
  Marker(const Plan& plan, const Journal& journal, Policy policy, fs::path scratch);

  /// Throws MachineError if a result cannot be kept, and InputError if a lab is faulty.
  Marks mark(const Person& person) const;

 private:
  struct Work;

  Row mark_lab(const Work& work, Marks& marks) const;
  Row judge(const Work& work, Marks& marks) const;
  /// The starter's run, for a lab whose write-up compares with it; else null.
  const check::Checked* starter_of(const Lab& lab) const;

  const Plan& plan_;
  const Journal& journal_;
  Policy policy_;
  fs::path scratch_;
  mutable std::mutex starters_mutex_;  ///< held while one runs, so that it runs once
  mutable std::map<std::string, std::optional<check::Checked>> starters_;
};

}  // namespace overlab::batch
