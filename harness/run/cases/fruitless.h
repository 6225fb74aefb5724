#pragma once

#include <optional>
#include <vector>

#include "run/cases/attempt.h"

namespace overlab::cases {

/// A pipeline whose launches fail, or whose results stay on the device, delivers nothing of its own
/// that could be found wrong. Says so if the program has one, and the `right` attempts are only its
/// baselines. `spent` marks their operations, and those of their repeats.
std::optional<WrongAnswer> find_fruitless_pipeline(const Trace& trace, const Flows& flows,
                                                   const std::vector<Attempt>& right,
                                                   const std::vector<bool>& spent);

}  // namespace overlab::cases
