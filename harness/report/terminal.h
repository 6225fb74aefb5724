#pragma once

#include "report/style.h"
#include "report/subject.h"

namespace overlab::report {

/// The headline, a small timeline and the findings; then a lab's criteria and questions, or what
/// another trace cannot show. A lab's printed output is shown, and a traced program's is not.
std::string render_terminal(const Subject& subject, const Style& style);

/// Two traces' figures side by side, and the findings that went or came.
std::string render_comparison(const Subject& before, const Subject& after, const Style& style);

}  // namespace overlab::report
