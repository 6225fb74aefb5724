#pragma once

#include <map>

#include "app/staff/sheet/cell.h"
#include "app/staff/sheet/roster.h"

namespace overlab::sheet {

/// By roster id, the grades that overlab has put in one column of a sheet to upload, oldest first.
/// Any of them may be the one that the TA uploaded.
using WrittenGrades = std::map<std::string, std::vector<double>>;

/// The same for each column that a results' folder has filled. It tells overlab's grades in a
/// gradebook from a person's.
class WrittenRecord {
 public:
  /// A damaged file reads as empty, so that no grade is taken for overlab's.
  static WrittenRecord load(const fs::path& path);
  void save(const fs::path& path) const;

  /// A column is the same one after it has gained an id, and after a new title if it has an id.
  WrittenGrades& column(const std::string& header);

 private:
  using Columns = std::map<std::string, WrittenGrades>;

  Columns columns_;
};

/// The gradebook column that a batch fills.
struct ColumnRequest {
  std::vector<std::string> titles;  ///< what it may be called, best first
  bool must_exist = false;          ///< the TA named it, so a miss is a typing mistake
  double points = 100;              ///< its maximum, where the sheet does not say
};

/// A cell that the TA should know of before uploading.
struct CellNews {
  const Student* student = nullptr;
  CellFate fate;
  std::optional<double> grade;  ///< overlab's
};

struct Upload {
  std::string csv;
  std::vector<CellNews> news;
};

/// The roster as a sheet to upload. It holds no other assignment's column, so that uploading it
/// cannot undo what a colleague has entered since the download.
class Gradebook {
 public:
  /// By student id, the share of full marks. Students who are left out keep what they have.
  using Shares = std::map<std::string, double>;

  /// Throws InputError if it is unclear which column is meant.
  Gradebook(const Roster& roster, const ColumnRequest& request);

  /// Adds the grades that it writes to `written`. With `replace`, a person's grades go too.
  Upload filled(const Shares& shares, WrittenGrades& written, bool replace = false) const;

  /// The student's cell in each of their rows.
  Cells cells_of(const Student& student) const;

  const std::string& title() const { return title_; }
  double points() const { return points_; }
  /// What the TA should know before uploading.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void find_titled_column(const ColumnRequest& request);
  void find_moodle_column();
  int exported_decimals() const;
  double grade_for(double share) const;
  std::string spelled(double points) const;
  std::string line(const Cells& row, const std::string& grade) const;

  const Roster& roster_;
  std::optional<std::size_t> column_;
  std::vector<std::size_t> uploaded_;  ///< the columns that go back
  std::string title_;
  std::string points_cell_;
  double points_;
  std::vector<std::string> warnings_;
};

// The header of an assignment's column. Canvas writes "Week 1 (4711)", and Blackboard
// "Week 1 [Total Pts: 10 Score] |4711". A part that a header lacks is empty.
std::string title_in_header(std::string_view header);
std::string id_in_header(std::string_view header);
std::string points_in_header(const std::string& header);

}  // namespace overlab::sheet
