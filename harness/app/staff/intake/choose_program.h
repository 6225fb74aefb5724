#pragma once

#include "app/staff/intake/choose.h"

namespace overlab::intake {

/// For a lab that takes a whole program, the file with main. `file` is the TA's choice, or empty.
/// `alone` says that no other lab is being graded.
Choice choose_program(const Unpacked& work, const Course& course, const Lab& lab, bool alone,
                      const std::string& file, const ProgramLines& lines);

}  // namespace overlab::intake
