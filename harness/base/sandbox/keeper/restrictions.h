#pragma once

#include "base/sandbox/keeper/protocol.h"

// How the keeper confines a program without bubblewrap. Each of these binds the calling process and
// all that it starts, for good. On failure errno says why.
namespace overlab::sandbox::keeper {

/// `ruleset` is Landlock's.
bool restrict_self(const Restrictions& restrictions, int ruleset);

/// Refuses the system calls that reach past Landlock, or past a file's mode.
bool filter_system_calls();

}  // namespace overlab::sandbox::keeper
