#include "app/staff/grading/page_parts.h"

#include <fmt/core.h>

#include <cctype>

namespace overlab::grading::page {
namespace {

// A table that is too wide for a phone scrolls by itself, and its first column stays.
constexpr const char* style = R"(
:root { color-scheme: light dark; --bar: #3b7dd8; --line: #8884; --faint: #666; }
@media (prefers-color-scheme: dark) { :root { --faint: #aaa; } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1, h2, p, dl { overflow-wrap: anywhere; }
h1 { margin-bottom: 0; } h2 { margin-top: 2rem; font-size: 1.15rem; }
.table { overflow-x: auto; } table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; }
th, td { border-bottom: 1px solid var(--line); }
td:first-child, td:last-child { overflow-wrap: anywhere; }
td:first-child { min-width: 7.5rem; }
th:first-child, td:first-child { position: sticky; left: 0; background: Canvas; }
td:last-child:not(.count, :empty) { min-width: 7rem; }
code { white-space: nowrap; } kbd { user-select: all; } small { color: var(--faint); }
dt { margin-top: .8rem; font-weight: 600; } dd { margin: 0; } :target { color: var(--bar); }
.spread { display: flex; gap: 4px; align-items: end; height: 10rem; text-align: center; }
.spread div { flex: 1; min-width: 0; }
.spread i { display: block; background: var(--bar); min-height: 1px; }
@media (max-width: 40rem) {
  body { margin: 1rem auto; font-size: 14px; } .spread span { display: none; }
  th, td { padding-right: .5rem; } td:first-child { min-width: 5.5rem; }
}
)";

}  // namespace

std::string document(const std::string& title, const Markup& body, const std::string& author) {
  return Markup()
      .add(
          "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
          "<title>{0}{1}</title>\n<style>{2}</style>\n<h1>{1}</h1>\n{3}</html>\n",
          author.empty() ? "" : author + " · ", title, style, body)
      .str();
}

Markup link(std::string_view path, const Markup& label, std::string_view anchor) {
  std::string address;
  for (unsigned char c : path) {
    const bool plain = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-';
    address += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  if (!anchor.empty()) address += fmt::format("#{}", anchor);
  return path.empty() ? label : Markup().add("<a href=\"{}\">{}</a>", address, label);
}

Markup section(const std::string& title, const std::vector<std::string>& header,
               const Markup& rows) {
  Markup html;
  if (rows.str().empty()) return html;
  html.add("<h2>{}</h2>\n<div class=\"table\"><table><tr>", title);
  for (const std::string& cell : header) html.add("<th>{}", cell);
  return html.add("{}</table></div>\n", rows);
}

Markup list_section(const std::string& title, const std::vector<std::string>& lines) {
  Markup rows;
  for (const std::string& line : lines) rows.add("{}", table_row(line));
  return section(title, {}, rows);
}

}  // namespace overlab::grading::page
