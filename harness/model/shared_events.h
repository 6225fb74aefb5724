#pragma once

#include <set>

#include "model/trace/trace.h"

namespace overlab::model {

/// The events that something outside the trace may record: those whose handle no traced process
/// opened, and those opened from a handle that none gave out.
std::set<Id> events_shared_unseen(const Trace& trace);

}  // namespace overlab::model
