#include "app/staff/sheet/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace overlab::sheet {
namespace {

/// Whether a spreadsheet would run the cell, unless it is a number.
bool starts_formula(std::string_view cell) {
  return cell.size() > 1 && contains("=+-@", cell.substr(0, 1));
}

std::string clean(std::string cell) {
  std::erase(cell, '\0');
  for (std::string_view space : {"\u00A0", "\u202F", "\u3000"})
    cell = replace_all(cell, space, " ");
  for (std::string_view unseen : {"\u200B", "\u200E", "\uFEFF"})
    cell = replace_all(cell, unseen, "");
  // These are the two ways to make a spreadsheet keep a cell as text.
  const std::string_view text = trim(cell);
  if (text.size() > 2 && text.starts_with("=\"") && text.find('"', 2) == text.size() - 1) {
    return std::string(text.substr(2, text.size() - 3));
  }
  const bool marked =
      text.starts_with('\'') && (starts_formula(text.substr(1)) || all_digits(text.substr(1)));
  return std::string(text.substr(marked ? 1 : 0));
}

struct Parsed {
  std::vector<Row> rows;
  int open_quote = 0;  ///< the line of a quote that never closes
};

Parsed parse(std::string_view text, char separator) {
  Parsed parsed;
  int line = 1;
  Row row{line, {}};
  std::string cell;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : '\n';
    line += c == '\n';
    if (parsed.open_quote != 0) {
      if (c != '"' || text.substr(i + 1).starts_with('"')) {
        cell += c;
        i += c == '"';
      } else {
        parsed.open_quote = 0;
      }
    } else if (c == '"' && trim(cell).empty()) {
      parsed.open_quote = line;
    } else if (c != separator && c != '\n') {
      cell += c;
    } else {
      row.cells.push_back(clean(std::exchange(cell, {})));
      if (c != '\n') continue;
      while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
      if (!row.cells.empty()) parsed.rows.push_back(std::move(row));
      row = {line, {}};
    }
  }
  return parsed;
}

Table below_header(const std::vector<Row>& rows, char separator, const HeaderTest& is_header) {
  constexpr std::size_t most_title_rows = 20;
  Table best;
  for (std::size_t top = 0; top < std::min(rows.size(), most_title_rows); ++top) {
    Table table{.separator = separator, .header = rows[top].cells};
    for (Row row : std::vector(rows.begin() + top + 1, rows.end())) {
      if (row.cells == table.header) continue;  // where two exports were pasted together
      row.cells.resize(std::max(row.cells.size(), table.header.size()));
      table.rows.push_back(std::move(row));
    }
    if (table.header.size() > best.header.size() && is_header(table)) best = std::move(table);
    if (best.header.size() > 1) break;  // one word alone may still be a title
  }
  return best;
}

}  // namespace

std::optional<std::size_t> Table::column(const std::vector<std::string_view>& names) const {
  for (std::string_view name : names) {
    const auto found = std::ranges::find(header, squash(name), squash);
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

std::string Table::cell(const Row& row, std::string_view name) const {
  const std::optional<std::size_t> found = column({name});
  return found ? row.cells[*found] : "";
}

void Table::refuse(const Row& row, std::string_view why) const {
  throw InputError("{}:{}: {}", origin, row.line, why);
}

std::string not_utf8(std::string_view what) {
  return fmt::format(
      "{} is not UTF-8; --encoding NAME reads it, with a name such as windows-1252 or gbk", what);
}

Table read_table(const fs::path& path, const HeaderTest& is_header, const std::string& encoding) {
  const std::string bytes = read_file(path);
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    throw InputError("{} is a workbook or an archive; save the sheet as CSV", path);
  const std::string text = decode_text(bytes, encoding);
  const bool unread = !is_unicode(bytes) && has_unread(text);
  if (unread && !encoding.empty())
    throw InputError("{} is neither UTF-8 nor {}; give --encoding another name", path, encoding);
  if (text.find('\0') < text.find('\n')) throw InputError(not_utf8(path.string()));
  Table best;
  int open_quote = 0;
  for (char separator : {',', ';', '\t', '|'}) {
    const Parsed parsed = parse(text, separator);
    Table table = below_header(parsed.rows, separator, is_header);
    if (table.header.size() <= best.header.size()) continue;
    best = std::move(table);
    open_quote = parsed.open_quote;
  }
  best.origin = path.string();
  best.unread = unread;
  if (unread && best.header.empty()) throw InputError(not_utf8(best.origin));
  if (open_quote != 0) best.refuse({open_quote}, "this quote never closes; is the file cut off?");
  return best;
}

std::string csv_line(const Cells& cells, char separator, UnreadBytes unread) {
  Cells written;
  for (const std::string& text : cells) {
    std::string cell = without_controls(text, unread);
    if (starts_formula(trim(cell)) && !parse_number(cell)) cell.insert(0, "'");
    if (cell.find_first_of(std::string("\";") + separator) != cell.npos)
      cell = '"' + replace_all(cell, "\"", "\"\"") + '"';
    written.push_back(std::move(cell));
  }
  return join(written, {&separator, 1}) + '\n';
}

std::optional<double> parse_number(std::string_view text) {
  std::string digits = narrow(text);
  std::ranges::replace(digits, ',', '.');
  const std::optional<double> number = to_number<double>(digits);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string format_number(double number) {
  return fmt::format("{}", std::round(number * 100) / 100);
}

std::string id_key(std::string_view id) {
  std::string digits = narrow(id);
  for (std::string_view zeros : {".0", ".00", ",0", ",00"}) {
    if (digits.ends_with(zeros)) digits.resize(digits.size() - zeros.size());
  }
  const std::string_view group_marks = ",. '";
  for (std::size_t end = digits.size(); end > 4 && contains(group_marks, digits.substr(end - 4, 1));
       end -= 4) {
    digits.erase(end - 4, 1);
  }
  if (!all_digits(digits)) return to_lower(narrow(id));
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

}  // namespace overlab::sheet
