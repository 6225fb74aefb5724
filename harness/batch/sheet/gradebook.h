#pragma once

#include <map>

#include "batch/sheet/roster.h"

namespace overlab::sheet {

/// The gradebook column that a batch fills.
struct ColumnRequest {
  std::vector<std::string> titles;  ///< what it may be called, best first
  bool must_exist = false;          ///< the TA named it, so a miss is a typing mistake
  double points = 100;              ///< its maximum, where the sheet does not say
};

/// The roster as a sheet to upload. It holds no other assignment's column, so that uploading it
/// cannot undo what a colleague has entered since the download.
class Gradebook {
 public:
  /// By student id: the share of full marks, or nothing for a grade that is not settled yet.
  /// Students who are left out keep what the sheet has.
  using Shares = std::map<std::string, std::optional<double>>;

  /// Throws InputError if it is unclear which column is meant.
  Gradebook(const Roster& roster, const ColumnRequest& request);

  std::string filled(const Shares& shares) const;

  const std::string& title() const { return title_; }
  double points() const { return points_; }
  /// What the TA should know before uploading.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void find_titled_column(const ColumnRequest& request);
  void find_moodle_column();

  const Roster& roster_;
  std::optional<std::size_t> column_;
  std::string title_;
  std::string points_cell_;
  double points_;
  std::vector<std::string> warnings_;
};

}  // namespace overlab::sheet
