#pragma once

#include "app/staff/grading/plan.h"

// A batch as a Slurm job array over a shared folder. Each task grades a fixed share of the class
// into the journal, so one that is run again skips what it had finished.
namespace overlab::grading {

/// Those whose work one task grades.
std::vector<const Person*> share_of(const Plan& plan, int task, int tasks);

/// How a task tells its submitter, through the shared folder, how far it is.
void report_progress(const GradeRequest& request, std::size_t done, std::size_t worked);
void report_finished(const GradeRequest& request);

/// Submits the array, or finds the one that an earlier call left running; shows its progress; and
/// submits again the tasks that did not finish. False if the TA left before the end.
bool grade_through_slurm(const GradeRequest& request, const Plan& plan);

}  // namespace overlab::grading
