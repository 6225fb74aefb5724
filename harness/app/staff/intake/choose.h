#pragma once

#include <map>

#include "app/staff/intake/unpack.h"

namespace overlab::intake {

/// Which of a student's files is the solution to a lab.
struct Choice {
  enum class Kind : std::uint8_t { found, missing, unclear };

  Kind kind = Kind::missing;
  std::string file;    ///< when it is unclear, one that it might be
  std::string note;    ///< why it is missing or unclear, or what the TA may want to know
  std::string remark;  ///< for the record: which other programs were passed over
};

/// The TA's word on how a whole program is built and called.
struct ProgramLines {
  std::string own;  ///< for this student
  std::string everyones;
};

/// One choice for each lab. `named` holds the files that the TA has chosen, and `lines`
/// their lines, by lab name.
std::vector<Choice> choose_solutions(const Unpacked& work, const Course& course,
                                     const std::vector<Lab>& labs,
                                     const std::map<std::string, std::string>& named,
                                     const std::map<std::string, ProgramLines>& lines = {});

/// Whether the source has a function that a lab's driver calls.
bool is_for_a_driver(const std::string& source);

/// A clone of a whole course has solutions and answers that are not the student's.
bool is_a_reference(const Course& course, const std::string& file);

}  // namespace overlab::intake
