#pragma once

#include <map>

#include "app/staff/sheet/cell.h"
#include "app/staff/sheet/roster.h"
#include "app/staff/sheet/written.h"

namespace overlab::sheet {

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

}  // namespace overlab::sheet
