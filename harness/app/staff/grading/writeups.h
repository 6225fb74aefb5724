#pragma once

#include "app/staff/grading/handin.h"
#include "app/staff/grading/row.h"

namespace overlab::grading {

/// Links to the write-up in the report, and to each document that may be one, such as a PDF. Those
/// are copied from `root` to beside the report, which is relative to `out`.
std::vector<Link> offer_writeups(const fs::path& out, const std::string& report,
                                 const Handin& handin, const fs::path& root);

}  // namespace overlab::grading
