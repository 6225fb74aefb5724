#pragma once

#include "base/sandbox/process.h"
#include "base/sandbox/view.h"

// Turns a View into bubblewrap's terms. Only this folder uses it.
namespace overlab::sandbox {

/// Empty if it is not installed.
fs::path find_bwrap();

/// The words that go before the keeper's.
std::vector<std::string> bubblewrap_words(const Command& command, const View& view,
                                          const std::map<std::string, std::string>& environment);

}  // namespace overlab::sandbox
