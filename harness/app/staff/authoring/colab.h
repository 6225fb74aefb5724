#pragma once

#include <string>
#include <vector>

#include "judge/course/course.h"

namespace overlab::authoring {

/// A notebook that sets a handout up, and has for each lab its text, a cell for each file to edit,
/// and one that checks it. `url` is where git can clone the handout from; it may be empty.
std::string colab_notebook(const std::vector<Lab>& labs, const std::string& url);

}  // namespace overlab::authoring
