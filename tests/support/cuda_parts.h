#pragma once

#include "base/files.h"

namespace overlab::test {

/// The folder of what this build made for its toolkit: the runners, sim/, exact/ and drivers/.
fs::path cuda_parts();

}  // namespace overlab::test
