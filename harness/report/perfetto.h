#pragma once

#include "report/subject.h"

namespace overlab::report {

/// The timeline in the Trace Event format, which ui.perfetto.dev opens.
std::string render_perfetto(const Subject& subject);

}  // namespace overlab::report
