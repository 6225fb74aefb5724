#pragma once

#include <vector>

#include "base/files.h"
#include "run/project/arguments.h"

namespace overlab::project {

/// The arguments that give nvcc a file. As a rule that is the file's name. But nvcc passes names
/// to a shell unescaped, and reads neither UTF-16 nor pasted code. For those, copies are written in
/// `place` that keep the user's names and lines, and their originals are added to `read`.
Words nvcc_words_for(const fs::path& file, const fs::path& place, std::vector<fs::path>& read);

}  // namespace overlab::project
