#pragma once

#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
class Error;
}  // namespace CLI

// What to tell someone who has mistyped a command line.
namespace overlab::cli {

/// Throws InputError, with the nearest of `names`.
[[noreturn]] void refuse_command(std::string_view word, const std::vector<std::string>& names);

/// Throws InputError if one of the command's options would be taken as another's value.
void require_values(const CLI::App& command, std::span<char*> words);

/// What is wrong, and how the command is typed.
std::string describe_failure(const CLI::App& command, const CLI::Error& error);

}  // namespace overlab::cli
