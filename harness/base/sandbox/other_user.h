#pragma once

#include <sys/types.h>

#include "base/files.h"

// Files as the unprivileged user meets them. It owns nothing and is in no group, so only the modes'
// bits for "others" count.
namespace overlab::sandbox {

/// Also its group. Debian and systemd give this number to no account, and containers map it.
constexpr uid_t other_user = 65533;

/// Whether we have the rights to become that user, and to end and clear up after its programs.
bool may_use_other_user();

/// Whether its mode has one of these bits. False if it does not exist.
bool has_any(const fs::path& path, fs::perms rights);

/// The folder above `path` that the user may not pass through; empty if there is none.
fs::path barrier_above(const fs::path& path);

/// The same, or else `path` itself if the user may not read it.
fs::path barrier_to(const fs::path& path);

/// Gives a folder and all that is in it to an owner. Links are not followed. False on failure.
bool give(const fs::path& folder, uid_t user, gid_t group);

}  // namespace overlab::sandbox
