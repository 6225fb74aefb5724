#pragma once

#include <functional>

#include "app/staff/grading/handin.h"
#include "app/staff/grading/reports.h"
#include "app/staff/grading/row.h"

namespace overlab::grading {

/// Takes one person from their files to their rows and reports. Threads may share one.
class Marker {
 public:
  Marker(const Plan& plan, const Journal& journal, Policy policy, fs::path scratch);

  /// Throws MachineError if a result cannot be kept, and InputError if a lab is faulty.
  Marks mark(const Person& person) const;

 private:
  struct Work;

  Row mark_lab(const Work& work, Marks& marks) const;
  Row row_from_files(const Work& work, Marks& marks) const;
  Row judge(const Work& work, const Handin& handin) const;
  /// With --only, nobody else's work is run.
  Policy policy_for(const Person& person) const;

  const Plan& plan_;
  const Journal& journal_;
  Policy policy_;
  fs::path scratch_;
  Reports reports_;
};

/// Takes one person to their marks. Threads share it.
using Marking = std::function<Marks(const Person&)>;

/// Told how many people are done, and how many of them needed a run. One thread at a time.
using Observer = std::function<void(std::size_t done, std::size_t worked)>;

/// Marks these people on `threads` threads; the marks are in their order. After a failure no new
/// work starts, and it is thrown when the work in hand has been kept.
ClassMarks mark_all(const Marking& mark, const std::vector<const Person*>& people, int threads,
                    const Observer& observer);

}  // namespace overlab::grading
