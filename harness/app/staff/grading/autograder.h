#pragma once

#include "app/staff/authoring/package.h"
#include "app/staff/grading/grade.h"
#include "app/staff/hosted/hosted.h"
#include "base/files.h"

// One student at a time, on a hosted autograder.
namespace overlab::grading {

/// Grades `request.submissions` as one student's files, on the simulator. The files are found as
/// in a class's download. Throws MachineError if they cannot be confined, unless `no_sandbox`.
std::vector<hosted::Part> autograde(GradeRequest request);

/// Writes Gradescope's autograder zip for the request's labs: their handout, their answer keys,
/// and the two scripts. With no `package` it carries the source. `no_sandbox` is passed on to
/// `autograde`.
void export_gradescope(const GradeRequest& request, const authoring::Package* package,
                       const fs::path& zip);

}  // namespace overlab::grading
