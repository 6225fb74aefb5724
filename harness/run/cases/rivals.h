#pragma once

#include <vector>

#include "run/cases/attempt.h"

namespace overlab::cases {

/// 0 in one piece, 1 in several on one stream, 2 on several streams.
int ambition_of(const Attempt& attempt);

bool share_a_launch(const Attempt& one, const Attempt& other);

/// Whether a kernel of each has the same name, or the same site.
bool share_kernels_by(const Trace& trace, const Attempt& one, const Attempt& other,
                      Id Operation::*field);

/// Whether an attempt that is not right is the program's real go at the job, so that the right ones
/// are only its baselines. A warm-up, another size of a sweep and a decoy are not.
bool is_the_real_attempt(const Trace& trace, const Attempt& other,
                         const std::vector<Attempt>& right);

}  // namespace overlab::cases
