#pragma once

#include <map>

#include "app/staff/intake/unpack.h"

namespace overlab::intake {

/// Which of a student's files is the solution to a lab.
struct Choice {
  enum class Kind : std::uint8_t { found, missing, unclear };

  Kind kind = Kind::missing;
  std::string file;  ///< when it is unclear, one that it might be
  std::string note;  ///< why it is missing or unclear, or what the TA may want to know
};

/// One choice for each lab. `named` holds the files that the TA has chosen, by lab name.
std::vector<Choice> choose_solutions(const Unpacked& work, const Course& course,
                                     const std::vector<Lab>& labs,
                                     const std::map<std::string, std::string>& named);

/// A clone of a whole course has solutions and answers that are not the student's.
bool is_a_reference(const Course& course, const std::string& file);

}  // namespace overlab::intake
