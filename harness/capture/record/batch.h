#pragma once

#include "capture/record/request.h"

namespace overlab::record {

/// Makes the request for a batch that CUDA has accepted describe one of the batch's copies.
void select_copy(Request& request, std::size_t index);

}  // namespace overlab::record
