#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/staff/grading/plan.h"
#include "judge/finding.h"

namespace overlab::grading {

enum class Standing : std::uint8_t { passed, failed, unjudged, missing, excused };

std::string_view to_string(Standing standing);

/// A manual item with no points yet.
struct Waiting {
  std::string item;
  double points = 0;
  std::string handed_in;  ///< "yes", "no", or what the TA must open instead
};

/// Something to open from the class page.
struct Link {
  std::string label;
  std::string path;    ///< relative to the results' folder
  std::string anchor;  ///< within that page
};

/// The copy of the judged sources that the journal keeps.
struct KeptSources {
  std::string digest;  ///< of their text; empty if nothing was run
  fs::path folder;
  std::string solution;  ///< relative to the folder
};

/// How one student's lab stands, with the TA's decisions. It is all that stays in memory.
struct Row {
  Standing standing = Standing::missing;
  double score = 0;
  double max_score = 0;
  std::string backend;
  std::vector<Code> errors;
  std::vector<std::string> notes;
  std::vector<std::string> looks;  ///< those of the notes that the TA should act on
  std::vector<Waiting> waiting;
  std::vector<Link> writeups;
  KeptSources sources;
  std::string suggested_file;  ///< set when the TA must choose the file
  std::string report;          ///< relative to the results' folder; empty if there is none
  bool needs_a_look = false;
  bool may_take_other_arguments = false;  ///< a whole program that got nowhere with the lab's
  bool needs_rerun = false;               ///< as Result::needs_rerun
  bool put_off = false;         ///< unjudged only because --only or --rescore kept it from running
  bool ran = false;             ///< in this pass
  bool worth_retrying = false;  ///< it ran, and may be unjudged only because the machine was busy

  bool judged() const { return standing == Standing::passed || standing == Standing::failed; }
  /// The score, or else the standing.
  std::string grade() const;
  /// Does nothing with an empty reason.
  void ask_for_a_look(const std::string& why);
};

/// The note on a file that no lab needed.
inline constexpr std::string_view not_used = "not used";

/// One person's rows, in the order of the plan's labs.
struct Marks {
  std::vector<Row> rows;
  std::vector<intake::FileNote> files;
};

/// In the order of the plan's people.
using ClassMarks = std::vector<Marks>;

/// Calls `visit(person, lab, row)` for each of the class's rows.
void each_row(const Plan& plan, const ClassMarks& marks, auto visit) {
  for (std::size_t p = 0; p < marks.size(); ++p) {
    for (std::size_t l = 0; l < plan.labs.size(); ++l)
      visit(plan.people[p], plan.labs[l], marks[p].rows[l]);
  }
}

/// The share of the assignment's points, with a lab that was not handed in as zero, and without one
/// that is excused. Nothing if no lab was, or while any part is unjudged or waits for a person.
std::optional<double> total_share(const Plan& plan, const Marks& marks);

/// The indices of the people, but of those who share a submission only the first for whom this lab
/// is not excused.
std::vector<std::size_t> one_for_each_submission(const Plan& plan, const ClassMarks& marks,
                                                 std::size_t lab);

bool is_late(const Person& person);

/// "Ada Example (101)", or the id alone.
std::string name_and_id(const std::string& name, const std::string& id);

}  // namespace overlab::grading
