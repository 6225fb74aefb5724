#pragma once

#include <string>
#include <vector>

#include "report/markup.h"

// What the class page and the notices are built from.
namespace overlab::grading::page {

using report::Markup;

/// A whole page, with no script. The browser's tab names the author too.
std::string document(const std::string& title, const Markup& body, const std::string& author = "");

/// Only the label if the path is empty.
Markup link(std::string_view path, const Markup& label, std::string_view anchor = "");

Markup table_row(const auto&... cells) {
  Markup row;
  row.add("\n<tr>");
  (row.add("<td>{}", cells), ...);
  return row;
}

/// A table under a heading; nothing if there are no rows.
Markup section(const std::string& title, const std::vector<std::string>& header,
               const Markup& rows);
Markup list_section(const std::string& title, const std::vector<std::string>& lines);

}  // namespace overlab::grading::page
