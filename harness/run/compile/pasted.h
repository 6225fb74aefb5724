#pragma once

#include <string>
#include <string_view>

// Code that has been through a web page, a word processor or a notebook.
namespace overlab::compile {

struct Mended {
  std::string text;  ///< every line is where it was
  /// Empty if nothing changed; else as "no-break spaces (line 3) and curly quotes (line 5)".
  std::string what;
};

/// Undoes what pasting does and can mean only one thing: odd spaces, curly quotes, full-width
/// punctuation, a notebook's `%%writefile` line and Markdown's fences. It leaves comments and
/// literals alone, and so changes nothing in a file that compiles.
Mended mend_pasted(std::string_view text);

/// Advice for a line that does not compile, if pasting may be why; else empty.
std::string pasting_advice(std::string_view text, int line);

}  // namespace overlab::compile
