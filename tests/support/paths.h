#pragma once

#include "base/files.h"

namespace overlab::test {

/// The checkout, or $OVERLAB_SOURCE when the tests were built on another machine.
fs::path source_dir();

/// The built program.
fs::path program();

}  // namespace overlab::test
