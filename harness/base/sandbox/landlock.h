#pragma once

#include "base/descriptor.h"
#include "base/sandbox/view.h"

namespace overlab::sandbox {

/// A Landlock ruleset that allows the view, /proc and a few harmless devices, and no other file.
/// Throws MachineError if the kernel has no Landlock.
Descriptor landlock_ruleset(const View& view);

}  // namespace overlab::sandbox
