#pragma once

#include "app/staff/grading/plan.h"
#include "app/staff/sheet/overrides.h"

namespace overlab::grading {

/// Fills in each person's decisions. A row that names a group is for all of its members, and a
/// member's own row comes before it. Throws InputError.
void apply_overrides(const std::vector<sheet::Override>& overrides, Plan& plan);

}  // namespace overlab::grading
