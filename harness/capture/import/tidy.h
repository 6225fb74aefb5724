#pragma once

#include "capture/import/records.h"

namespace overlab::import {

inline std::pair<Number, Number> call_key(const Place& place) {
  return {place.process, place.correlation};
}

/// Makes records safe to join. Times count from the first; those that cannot be right are dropped
/// and counted. Records get the process that they lack. Calls are put in the order of their starts,
/// without the driver calls nested in them, and operations and syncs in the order of `call_key`.
void tidy(Records& records);

}  // namespace overlab::import
