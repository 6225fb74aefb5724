#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/course/course.h"

namespace overlab {

/// The labs that make one gradebook column. Its grade is the weighted mean of their percentages.
struct Assignment {
  struct Part {
    std::string lab;  ///< the lab's name
    double weight = 1;
  };

  std::string name;  ///< the file's, without ".yaml"
  std::string title;
  std::string column;            ///< in the gradebook; the title unless the file names another
  std::optional<double> points;  ///< the column's maximum, for a gradebook that does not say
  std::vector<Part> labs;
  fs::path file;
};

/// `name` is one of the course's assignments/, or the path of such a file. Throws InputError.
Assignment load_assignment(const Course& course, const std::string& name);

std::vector<std::string> assignment_names(const Course& course);

}  // namespace overlab
