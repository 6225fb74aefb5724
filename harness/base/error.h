#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace overlab {

/// The process exit codes that scripts rely on.
enum class Exit { ok = 0, short_of_full_marks = 1, bad_input = 2, unjudged = 3 };

/// Takes a finished message, or a pattern and its arguments as `fmt::format` does.
struct FormattedError : std::runtime_error {
  using std::runtime_error::runtime_error;

  template <class First, class... Rest>
  FormattedError(fmt::format_string<const First&, const Rest&...> pattern, const First& first,
                 const Rest&... rest)
      : std::runtime_error(fmt::format(pattern, first, rest...)) {}
};

/// The call or an input file is wrong. The message names the cause and the fix.
struct InputError : FormattedError {
  using FormattedError::FormattedError;
};

/// A fault of ours or of the machine. It never costs a student points.
struct MachineError : FormattedError {
  using FormattedError::FormattedError;
};

}  // namespace overlab
