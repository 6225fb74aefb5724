#pragma once

#include "report/subject.h"

namespace overlab::report {

/// The `--json` document, with a final newline. With `before`, that trace's findings and metrics
/// are added under "before".
std::string render_json(const Subject& subject, const Subject* before = nullptr);

}  // namespace overlab::report
