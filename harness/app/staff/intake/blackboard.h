#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/staff/intake/download.h"

// Blackboard's file names run the assignment and the user together; its receipts tell them apart.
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

}  // namespace overlab::intake
