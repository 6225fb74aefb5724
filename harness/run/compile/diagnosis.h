#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/sandbox/process.h"
#include "run/compile/compile.h"
#include "run/compile/sources.h"

// Reads what nvcc and its host compiler print.
namespace overlab::compile {

struct Diagnosis {
  std::string text;     ///< all of it, with the student's own file names, cut to a page or two
  std::string message;  ///< of the first error
  Frame place;          ///< the student's line behind that error; line 0 if none is named
  /// The line that speaks of a full disk, a lack of memory or a killed compiler; else empty.
  std::string machine_trouble;
};

/// The user's name for a file that the compiler names; empty if it is not one of theirs.
using FileNamer = std::function<std::string(std::string_view)>;

Diagnosis diagnose(std::string_view output, const FileNamer& name_of);
Diagnosis diagnose(std::string_view output, const Sources& sources);

/// Decides whether a failed compile is the student's fault or the machine's.
Failure failure_of(const sandbox::Outcome& outcome, const Toolkit& toolkit, const Sources& sources,
                   const Options& options);

Failure machine_failure(const std::string& cause, const std::string& detail = "");

}  // namespace overlab::compile
