#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace overlab::report {

/// HTML under construction. Tags come only from format strings, which must be literals; every
/// argument that is text is escaped, so that nothing from a trace can become markup.
class Markup {
 public:
  struct Literal {
    consteval Literal(const char* literal) : text(literal) {}
    std::string_view text;
  };

  Markup& add(Literal pattern, const auto&... arguments) {
    return add_ready(pattern, ready(arguments)...);
  }

  const std::string& str() const { return html_; }

 private:
  static std::string escape(std::string_view text);

  template <class T>
  static auto ready(const T& argument) {
    if constexpr (std::is_same_v<T, Markup>) {
      return std::string_view(argument.html_);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return argument;
    } else {
      return escape(argument);
    }
  }

  Markup& add_ready(Literal pattern, const auto&... arguments) {
    html_ += fmt::vformat(pattern.text, fmt::make_format_args(arguments...));
    return *this;
  }

  std::string html_;
};

/// The little of Markdown that a write-up needs: headings, lists, code, bold and paragraphs.
/// Tables are kept as typed; links, images and HTML stay text. No Markdown library for C or C++
/// (md4c, cmark, Discount) is in both Debian and conda-forge.
Markup from_markdown(std::string_view text);

}  // namespace overlab::report
