#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "batch/intake/download.h"

// Blackboard and Gradescope say who handed something in inside files of their own.
namespace overlab::intake {

/// Sets the user and the name from "Name: Ada Example (aexample)". False if there is no such line.
bool apply_receipt(std::string_view receipt, Submission& submission);

/// What a Blackboard download's names start with.
struct BlackboardHeads {
  std::vector<std::string> all;  ///< "Assignment_user"
  std::set<std::string> titles;  ///< "Assignment_", where a receipt shows it
};

/// The user in "Assignment_user" where there is no receipt. Either part may hold underscores.
std::string blackboard_user(const std::string& head, const BlackboardHeads& heads,
                            const DownloadOptions& options);

/// Gives each submitter in the metadata their newest submission folder. Throws InputError.
void apply_gradescope_metadata(const fs::path& metadata, Download& download);

}  // namespace overlab::intake
