#pragma once

#include "capture/record/request.h"

// Launches and streams share one list of attributes, which both APIs number and lay out alike.
namespace overlab::record {

/// `value` points to a cudaLaunchAttributeValue.
void read_attribute(int id, const void* value, Attributes& attributes);

/// `list` points to cudaLaunchAttributes. A null one is left for CUDA to refuse.
Attributes read_attributes(const void* list, unsigned count);

}  // namespace overlab::record
