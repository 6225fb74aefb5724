#pragma once

#include <cstdint>

#include "app/staff/sheet/table.h"

// What becomes of one student's cell in the gradebook. overlab fills a cell that is empty or holds
// a grade that it wrote. Any other is a person's regrade, penalty or excuse, and stays.
namespace overlab::sheet {

struct CellRules {
  bool replace = false;  ///< the TA has said that a person's grades go too; an excuse never does
  int decimals = 2;      ///< to which the gradebook's export rounds
};

struct CellFate {
  enum class Action : std::uint8_t {
    write,      ///< the new grade
    copy,       ///< the export's cell
    leave_out,  ///< the whole row, since a copy might undo a later grade
  };
  /// What the TA should hear of it.
  enum class News : std::uint8_t {
    none,
    replaced,  ///< the upload changes a grade
    kept,      ///< a person's entry stays, and is not the grade that overlab has
    outlived,  ///< overlab wrote a grade before, and has none now
  };

  Action action = Action::copy;
  News news = News::none;
  std::string exported;
};

/// `exported` has a cell for each of the student's rows. `written` is what overlab wrote there
/// before, oldest first, and is brought up to date.
CellFate fate_of_cell(const Cells& exported, std::optional<double> grade,
                      std::vector<double>& written, const CellRules& rules);

/// "1,000.00" and "1.000,00" without the mark between thousands.
std::string ungrouped(std::string_view cell);

/// The points that a cell shows, however they are spelled.
std::optional<double> points_in_cell(std::string_view cell);

}  // namespace overlab::sheet
