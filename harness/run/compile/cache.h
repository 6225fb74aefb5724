#pragma once

#include "base/digest.h"
#include "run/compile/stage.h"

// The cache needs no lock. An entry is named by all that went into it and arrives by one rename,
// so a reader finds it whole or not at all, and two writers write the same thing.
namespace overlab::compile {

/// What a compile must call its output for `store` to find it.
inline constexpr const char* product_name = "overlab-product.out";

/// `key` holds the sources; this adds the compiler and its arguments.
fs::path cache_entry(const Toolkit& toolkit, const Options& options, Digest key,
                     const Words& words);

bool is_cached(const fs::path& entry);

/// Keeps the stage's product.
void store(const Stage& stage, const fs::path& entry);

/// A cached compile of code that the course supplies, which needs no sandbox. Throws InputError
/// with nvcc's text if it does not compile, and MachineError.
fs::path build_course_code(const Toolkit& toolkit, const Sources& sources, const Words& words,
                           Options options);

}  // namespace overlab::compile
