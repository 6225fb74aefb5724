#pragma once

#include "sandbox/process.h"

// Turns an Isolation into bubblewrap's terms. Only this folder uses it.
namespace overlab::sandbox {

/// The words that go before the keeper's. `programs` are made visible too.
std::vector<std::string> bubblewrap_words(const Command& command,
                                          const std::vector<fs::path>& programs);

/// All that an isolated program learns of our environment.
std::map<std::string, std::string> isolated_environment();

}  // namespace overlab::sandbox
