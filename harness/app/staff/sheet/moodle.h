#pragma once

#include "app/staff/sheet/roster.h"

// Moodle's grading worksheet. It is translated, so its columns are known by their shape too.
namespace overlab::sheet {

/// "Participant 12" and "Teilnehmer/in12" give "12".
std::string participant_number(const std::string& cell);

/// The column of participants, if the table is such a worksheet.
std::optional<std::size_t> moodle_identifier(const Table& table);

struct MoodleColumns {
  std::optional<std::size_t> grade;
  std::optional<std::size_t> maximum;
  /// All but the feedback comments. The export has lost their formatting, and Moodle would store
  /// whatever came back, a blank too. It leaves them alone when the column is absent.
  std::vector<std::size_t> to_upload;
};

MoodleColumns moodle_columns(const Roster& roster);

}  // namespace overlab::sheet
