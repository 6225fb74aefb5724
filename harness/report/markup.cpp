#include "report/markup.h"

#include "base/text.h"
#include "report/style.h"

namespace overlab::report {
namespace {

Markup inline_markup(std::string_view text) {
  Markup html;
  while (true) {
    const std::size_t open = text.find_first_of("`*");
    if (open == text.npos) return html.add("{}", text);
    const std::string_view mark = text[open] == '`' ? "`" : "**";
    const std::size_t inside = open + mark.size();
    const std::size_t close =
        text.substr(open).starts_with(mark) ? text.find(mark, inside) : text.npos;
    if (close == text.npos) {
      html.add("{}", text.substr(0, open + 1));
      text.remove_prefix(open + 1);
      continue;
    }
    html.add("{0}<{1}>{2}</{1}>", text.substr(0, open), mark == "`" ? "code" : "b",
             text.substr(inside, close - inside));
    text.remove_prefix(close + mark.size());
  }
}

/// The length of "- " or "12. " at the start of the line, or 0.
std::size_t bullet_of(std::string_view line) {
  if (line.starts_with("- ") || line.starts_with("* ")) return 2;
  const std::size_t digits = line.find_first_not_of("0123456789");
  return digits > 0 && digits <= 2 && line.substr(digits).starts_with(". ") ? digits + 2 : 0;
}

}  // namespace

std::string Markup::escape(std::string_view text) {
  std::string html;
  for (const char c : printable(text, {.unicode = true})) {
    // clang-format off
    switch (c) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      case '\'': html += "&#39;"; break;
      default: html += c;
    }
    // clang-format on
  }
  return html;
}

Markup from_markdown(std::string_view text) {
  Markup html;
  std::string block;
  std::string bullet;
  bool verbatim = false;
  bool fenced = false;
  const auto flush = [&] {
    if (verbatim) {
      html.add("<pre>{}</pre>\n", block);
    } else if (!bullet.empty()) {
      html.add("<p class=item data-bullet='{}'>{}</p>\n", bullet, inline_markup(block));
    } else if (!block.empty()) {
      html.add("<p>{}</p>\n", inline_markup(block));
    }
    block.clear();
    bullet.clear();
    verbatim = false;
  };
  for (const std::string& raw : split(printable(text, {.unicode = true}), '\n')) {
    std::string_view line = trim(raw);
    if (line.starts_with("```")) {
      flush();
      fenced = !fenced;
    } else if (fenced || line.starts_with('|')) {
      if (!verbatim) flush();
      verbatim = true;
      block += raw + '\n';
    } else if (line.starts_with('#') && line.find("# ") < 6) {
      flush();
      html.add("<h3>{}</h3>\n", inline_markup(line.substr(line.find(' ') + 1)));
    } else {
      const std::size_t size = bullet_of(line);
      if (line.empty() || size > 0 || verbatim) flush();
      if (size > 0) bullet = size == 2 ? "•" : line.substr(0, size - 1);
      if (!line.empty()) block += std::string(line.substr(size)) + ' ';
    }
  }
  flush();
  return html;
}

}  // namespace overlab::report
