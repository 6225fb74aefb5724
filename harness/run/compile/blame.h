#pragma once

#include <string>

#include "base/sandbox/process.h"
#include "run/compile/compile.h"

namespace overlab::compile {

/// Decides whether a failed compile is the student's fault or the machine's.
Failure failure_of(const sandbox::Outcome& outcome, const Toolkit& toolkit, const Sources& sources,
                   const Options& options);

Failure machine_failure(const std::string& cause, const std::string& detail = "");

}  // namespace overlab::compile
