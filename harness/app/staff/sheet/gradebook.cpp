#include "app/staff/sheet/gradebook.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/staff/sheet/moodle.h"
#include "app/staff/sheet/names.h"
#include "base/error.h"
#include "base/text.h"

namespace overlab::sheet {

Gradebook::Gradebook(const Roster& roster, const ColumnRequest& request)
    : roster_(roster),
      uploaded_(roster.identity),
      title_(request.titles.at(0)),
      points_(request.points) {
  if (roster.kind == Roster::Kind::moodle) {
    find_moodle_column();
  } else {
    find_titled_column(request);
  }
  if (column_) title_ = roster.table.header[*column_];

  points_cell_ = ungrouped(points_cell_);
  // Canvas and Blackboard write two decimals at most, so a third may be a thousand's.
  if (const std::size_t mark = points_cell_.find_first_of(",.");
      roster.kind != Roster::Kind::moodle && mark != std::string::npos && mark < 3 &&
      points_cell_.size() == mark + 4 && parse_number(points_cell_)) {
    throw InputError("{}: the maximum for \"{}\" is '{}'; write it as {} or {}, whichever is meant",
                     roster.table.origin, title_, points_cell_,
                     std::string(points_cell_).erase(mark, 1),
                     format_number(*parse_number(points_cell_)));
  }
  if (const auto points = parse_number(points_cell_); points && *points > 0) {
    points_ = *points;
  } else if (!points && !points_cell_.empty()) {
    throw InputError("{}: the maximum for \"{}\" is '{}', which is not a number",
                     roster.table.origin, title_, points_cell_);
  } else if (column_) {
    warnings_.push_back(fmt::format("{} gives no maximum for \"{}\", so its grades are out of {}.",
                                    roster.table.origin, title_, format_number(points_)));
  }
}

void Gradebook::find_titled_column(const ColumnRequest& request) {
  const Table& table = roster_.table;
  for (const std::string& title : request.titles) {
    Cells found;
    for (std::size_t i = 0; i < table.header.size(); ++i) {
      const std::string& header = table.header[i];
      if (squash(title_in_header(header)) != squash(title) && header != title) continue;
      found.push_back(header);
      column_ = i;
    }
    if (found.size() > 1) {
      throw InputError("{} has the columns \"{}\"; choose one with --column", table.origin,
                       join(found, "\" and \""));
    }
    if (!column_) continue;
    if (std::ranges::count(roster_.identity, *column_) > 0) {
      throw InputError("the column \"{}\" of {} says who a student is; name another with --column",
                       found[0], table.origin);
    }
    points_cell_ = roster_.points_row ? table.rows[*roster_.points_row].cells[*column_]
                                      : points_in_header(table.header[*column_]);
    return;
  }
  for (const std::string& header : table.header) {
    const auto may_be_meant = [&](const std::string& title) {
      return may_be_same_unread(title_in_header(header), title);
    };
    if (std::ranges::any_of(request.titles, may_be_meant))
      throw InputError("a column can be found only by its title, and " + not_utf8(table.origin));
  }
  if (roster_.kind != Roster::Kind::canvas) return;

  Cells assignments = table.header;
  std::erase_if(assignments, [](const std::string& header) {
    return title_in_header(header) == narrow(header);
  });
  const std::string likely = nearest(title_, assignments);
  if (request.must_exist && !likely.empty()) {
    throw InputError("{} has no column \"{}\"; the nearest is \"{}\"", table.origin, title_,
                     likely);
  }
  warnings_.push_back(fmt::format(
      "{} has no column \"{}\", so uploading creates a new assignment in Canvas.{}", table.origin,
      title_, likely.empty() ? "" : " To fill one that exists, name it with --column."));
}

void Gradebook::find_moodle_column() {
  const Table& table = roster_.table;
  const auto [grade, maximum, to_upload] = moodle_columns(roster_);
  column_ = grade;
  uploaded_ = to_upload;
  if (!column_) {
    throw InputError(
        "{} looks like a Moodle worksheet, but has no grade column beside a maximum; give the "
        "assignment a grade in points, and download it again",
        table.origin);
  }
  for (const Student& student : roster_.students) {
    if (maximum && !parse_number(points_cell_))
      points_cell_ = table.rows[student.rows[0]].cells[*maximum];
  }
}

Cells Gradebook::cells_of(const Student& student) const {
  Cells cells;
  for (const std::size_t row : student.rows)
    cells.push_back(column_ ? roster_.table.rows[row].cells[*column_] : "");
  return cells;
}

/// Moodle rounds its export to the course's number of decimals, which may be under our two.
int Gradebook::exported_decimals() const {
  if (roster_.kind != Roster::Kind::moodle) return 2;
  const auto decimals_in = [](const std::string& cell) {
    const std::size_t mark = cell.find_last_of(".,");
    return mark == cell.npos ? 0 : static_cast<int>(cell.size() - mark - 1);
  };
  int most = decimals_in(points_cell_);
  for (const Student& student : roster_.students)
    most = std::max(most, decimals_in(cells_of(student)[0]));
  return std::min(most, 2);
}

/// Moodle silently skips a grade above the maximum, so rounding must not pass it.
double Gradebook::grade_for(double share) const {
  return std::min(std::round(share * points_ * 100), std::floor(points_ * 100 + 1e-6)) / 100;
}

std::string Gradebook::spelled(double points) const {
  std::string text = format_number(points);
  if (contains(points_cell_, ",")) std::ranges::replace(text, '.', ',');
  return text;
}

std::string Gradebook::line(const Cells& row, const std::string& grade) const {
  Cells cells;
  for (const std::size_t i : uploaded_) cells.push_back(i == column_ ? grade : row[i]);
  if (roster_.kind != Roster::Kind::moodle) cells.push_back(grade);
  const bool semicolons = roster_.kind == Roster::Kind::canvas && roster_.table.separator == ';';
  return csv_line(cells, semicolons ? ';' : ',',
                  roster_.table.unread ? UnreadBytes::restored : UnreadBytes::spelled);
}

Upload Gradebook::filled(const Shares& shares, WrittenGrades& written, bool replace) const {
  const Table& table = roster_.table;
  const bool canvas = roster_.kind == Roster::Kind::canvas;
  Upload upload{.csv = line(table.header, title_)};
  if (canvas) {
    Cells points(table.header.size());
    points[uploaded_[0]] = "Points Possible";
    upload.csv += line(points, parse_number(points_cell_) ? points_cell_ : spelled(points_));
  }
  const CellRules rules{replace, exported_decimals()};
  for (const Student& student : roster_.students) {
    std::optional<double> grade;
    if (shares.contains(student.id)) grade = grade_for(shares.at(student.id));
    const CellFate fate = fate_of_cell(cells_of(student), grade, written[student.id], rules);
    if (fate.news != CellFate::News::none) upload.news.push_back({&student, fate, grade});
    if (fate.action == CellFate::Action::leave_out) continue;

    Cells row = table.rows[student.rows[0]].cells;
    if (canvas) row[*table.column({"ID"})] = student.id;
    upload.csv +=
        line(row, fate.action == CellFate::Action::write ? spelled(*grade) : fate.exported);
  }
  return upload;
}

}  // namespace overlab::sheet
