#include "app/staff/sheet/overrides.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace overlab::sheet {
namespace {

/// "#N/A", "#REF!" and "#NAME?" begin as a comment does.
bool is_spreadsheet_error(std::string_view cell) {
  return cell.starts_with('#') && !contains(cell, " ") &&
         (cell == "#N/A" || cell.ends_with('!') || cell.ends_with('?'));
}

}  // namespace

void Override::refuse(std::string_view why) const { throw InputError("{}: {}", place, why); }

std::vector<Override> read_overrides(const fs::path& path, const std::string& encoding) {
  const auto is_header = [](const Table& candidate) {
    return candidate.column({"student"}) && candidate.column({"set"}) &&
           candidate.column({"value"});
  };
  const Table table = read_table(path, is_header, encoding);
  if (table.header.empty() && !trim(decode_text(read_file(path))).empty())
    throw InputError("{} needs the header `{}`", table.origin, trim(overrides_header));

  std::vector<Override> overrides;
  for (const Row& row : table.rows) {
    const auto cell = [&](std::string_view name) { return table.cell(row, name); };
    Override entry{cell("student"), cell("lab"),    to_lower(narrow(cell("set"))),
                   cell("value"),   cell("reason"), fmt::format("{}:{}", table.origin, row.line)};
    if (is_spreadsheet_error(entry.student)) {
      table.refuse(row, fmt::format("a spreadsheet has put {} for the student", entry.student));
    }
    if (entry.student.starts_with('#')) continue;
    if (entry.student.empty() || entry.set.empty()) {
      table.refuse(
          row, fmt::format("a row needs a student and what to set: `{}`", trim(overrides_header)));
    }
    if (entry.value.empty() && entry.set == "score") table.refuse(row, "the score is missing");
    if (entry.value.empty() && entry.set == "excuse")
      table.refuse(row, "excuse takes the value yes or no");
    if (entry.value.empty()) continue;  // a row prepared for later

    const bool takes_a_percentage = entry.set == "add" || entry.set == "deduct";
    const std::string decimals =
        takes_a_percentage ? replace_all(entry.reason, "%", "") : entry.reason;
    if (table.separator == ',' && parse_number(entry.value) && parse_number(trim(decimals))) {
      table.refuse(row,
                   fmt::format("is the value {0},{1}? Write {0}.{1}, or give a reason in words",
                               entry.value, entry.reason));
    }
    for (std::size_t extra = table.header.size(); extra < row.cells.size(); ++extra) {
      if (squash(table.header.back()) != "reason")
        table.refuse(row, "this row has more cells than the header");
      entry.reason += fmt::format("{} {}", table.separator, row.cells[extra]);
    }
    overrides.push_back(std::move(entry));
  }
  return overrides;
}

}  // namespace overlab::sheet
