#pragma once

#include "app/staff/intake/unpack.h"

// The answers and the write-up that go with a solution. They are looked for under the name that
// the lab asks for and then under one like it, and beside the solution before anywhere else.
namespace overlab::intake {

struct Search {
  const Unpacked& work;
  const Course& course;
  const std::vector<Lab>& labs;  ///< all that are being graded
  const Lab& lab;
  std::string solution;
};

struct FoundAnswers {
  std::vector<std::string> files;  ///< those that gave an answer
  Answers answers;
  std::vector<std::string> remarks;  ///< what was read though it was misnamed
  std::vector<std::string> doubts;   ///< what was not read, and may answer a question that is open
  std::string contradiction;         ///< on a question that has points
};

FoundAnswers find_answers(const Search& search);

struct FoundWriteup {
  std::vector<std::string> files;  ///< those that are more than the lab's blank form
  std::string text;
  std::vector<std::string> perhaps;  ///< with none such, the files that may be it all the same
};

FoundWriteup find_writeup(const Search& search, const ManualItem& item);

}  // namespace overlab::intake
