#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/controls.h"
#include "base/files.h"
#include "base/spelling.h"

// CSV files, read as people and spreadsheets save them.
namespace overlab::sheet {

using Cells = std::vector<std::string>;

struct Row {
  int line = 0;
  Cells cells;  ///< trimmed; at least as many as the header has
};

struct Table {
  std::string origin;
  char separator = ',';
  bool unread = false;    ///< it is not Unicode, and no encoding was named
  Cells header;           ///< empty if no row looks like one
  std::vector<Row> rows;  ///< those below the header, without empty ones

  /// The column with the first of these names that the header has, compared by `squash`.
  std::optional<std::size_t> column(const std::vector<std::string_view>& names) const;
  /// Empty if there is no such column.
  std::string cell(const Row& row, std::string_view name) const;
  /// Throws InputError, naming the file and the line.
  [[noreturn]] void refuse(const Row& row, std::string_view why) const;
};

/// Says whether the header is the right row, given the rows below it.
using HeaderTest = std::function<bool(const Table&)>;

/// Finds the separator and the header, which may have titles above it.
Table read_table(const fs::path& path, const HeaderTest& is_header,
                 const std::string& encoding = "");

/// "roster.csv is not UTF-8", and what to do about it.
std::string not_utf8(std::string_view what);

/// One line of CSV, with no control character. A cell that a spreadsheet would run as a formula
/// gets a leading apostrophe.
std::string csv_line(const Cells& cells, char separator = ',',
                     UnreadBytes unread = UnreadBytes::spelled);

/// Takes a decimal point or a decimal comma.
std::optional<double> parse_number(std::string_view text);

/// To two decimals, without trailing zeros.
std::string format_number(double number);

/// An id without what a spreadsheet does to one: "00123", "123.0" and "123" are the same.
std::string id_key(std::string_view id);

}  // namespace overlab::sheet
