#pragma once

#include <map>
#include <string>
#include <vector>

#include "judge/course/lab.h"

// What both ways of starting a lab share.
namespace overlab::authoring {

/// Texts by their paths in a course.
using CourseFiles = std::map<fs::path, std::string>;

/// The name with the course's next number. Throws InputError if it is unfit or taken.
LabName name_new_lab(const fs::path& course_dir, const std::string& name);

/// Fills in LAB_NAME, LAB_NUMBER, LAB_FOLDER and the other slots.
std::string fill_in(std::string text, const LabName& lab,
                    const std::map<std::string, std::string>& slots = {});

/// Returns their paths. Throws InputError, with nothing written, if one is there already.
std::vector<fs::path> write_new_files(const fs::path& course_dir, const CourseFiles& files);

}  // namespace overlab::authoring
