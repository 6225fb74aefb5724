#pragma once

#include <optional>

#include "app/student/workspace/target.h"
#include "run/submitted/submitted.h"

// A student's work on a lab that takes a whole program, which may be a folder.
namespace overlab::workspace {

/// Nothing for a lab with a driver, whose rubric is then not parsed.
std::optional<Lab> program_lab(const Course& course, const LabName& name);

/// The lab that a folder's name or the markers in its sources say it is for; else null.
const LabName* lab_marked_in(const fs::path& folder, const Course& course);

/// Throws InputError.
submitted::Found program_of(const Target& target);

/// The folder with the answers and the write-up: the main file's if it has any, else the top one.
fs::path papers_of(const Lab& lab, const fs::path& solution, const submitted::Found& found);

/// A fingerprint of the program and of the answers in `papers`.
std::string state_of(const submitted::Found& found, const fs::path& papers);

}  // namespace overlab::workspace
