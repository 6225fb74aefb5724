#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The line in which a student or a TA says which files are the program, and how it is called.
namespace overlab::submitted {

/// A student writes the line in a comment, after this.
inline constexpr std::string_view line_mark = "overlab-program:";

/// `PATH... [--target NAME] [--nvcc FLAGS] [-- ARG...]`
struct Line {
  std::vector<std::string> paths;
  std::string target;
  std::vector<std::string> flags;
  std::optional<std::vector<std::string>> arguments;
};

/// Throws InputError.
Line parse_line(std::string_view text);

/// As `parse_line` reads it.
std::string spelled(const Line& line);

/// Splits at spaces, outside quotes. Nothing is expanded. Throws InputError.
std::vector<std::string> split_words(std::string_view text);

struct WrittenLine {
  std::string text;
  int number = 0;
};

/// The first in a comment of a source or a recipe.
std::optional<WrittenLine> line_in(std::string_view file);

}  // namespace overlab::submitted
