#pragma once

#include <string>
#include <string_view>

#include "run/submitted/tree.h"

// What can be read from a Makefile or a CMakeLists.txt without running it.
namespace overlab::submitted {

/// A Makefile or a CMakeLists.txt, and not a part of one.
bool is_whole_recipe(const fs::path& file);

/// The Makefile or CMakeLists.txt in a folder; else empty.
fs::path recipe_of_folder(Tree& tree, const fs::path& folder);

/// The nearest recipe at or above the file that may build it; else empty.
fs::path nearest_recipe(Tree& tree, const fs::path& file);

/// A recipe's or a script's text, without its comments.
std::string commands_in(const std::string& text);

/// Whether the text has the word, and not only as a part of a longer name.
bool has_word(std::string_view text, std::string_view word);

/// The commands that say what a target is built from; empty if none show.
std::string rule_for(const std::string& target, const std::string& commands);

/// The target of a Makefile's rule that builds a program from the source; empty if none shows.
std::string target_from(const fs::path& source, const std::string& commands);

}  // namespace overlab::submitted
