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
  friend Markup from_markdown(std::string_view markdown);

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

/// GitHub's Markdown, in which links, images and HTML stay text. A very long text is shown as
/// typed.
Markup from_markdown(std::string_view markdown);

}  // namespace overlab::report
