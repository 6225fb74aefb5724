#pragma once

#include "model/trace/ids.h"

namespace overlab::sim {

/// Whether the thread goes round a loop that changes nothing, as `while (!flag) {}` does, rather
/// than doing work. How long it has run cannot tell, since that depends on the machine. An answer
/// takes a few milliseconds, so after some hundreds of them it is always no.
bool is_in_idle_loop(Id thread);

}  // namespace overlab::sim
