#pragma once

#include <optional>
#include <string>

#include "judge/scope.h"

// Waits that a solution makes by its own means: a loop of queries, or a flag or a future that the
// device's work sets. A fast device cannot show how long such a wait would go on, or tell one from
// a host that is merely slow. The probe with a slow device does.
namespace overlab::analysis {

/// Whether the round may hold such a wait, so that the probe is worth running.
bool may_wait_by_itself(const Scope& round);

/// Marks each wait for a flag in the probe's round on the same calls of the solution's own rounds.
void copy_own_waits(const Trace& probe, const Phase& probed, Trace& trace);

struct GivingUp {
  Id site = none;
  std::string detail;
};

/// The wait that went on without its work in the probe's round, if one did.
std::optional<GivingUp> find_abandoned_wait(const Trace& probe, const Phase& probed);

/// The wait at which the host left off the lab's host work in the probe's round, before any kernel
/// had ended, if it did.
std::optional<GivingUp> find_end_of_host_work(const Trace& probe, const Phase& probed);

/// Where the thread waits after this call for another thread's CUDA wait, that one; else the call.
Id delegated_wait(const Window& window, Id call);

/// The call in or after which the host waited for this node, or `none`. A wait that CUDA does not
/// promise counts only if it is the solution's own.
Id wait_for(const Window& window, Id node);

/// Says what the host waited for after a call that has `then_awaited`; else nothing.
std::string own_wait_detail(const Trace& trace, const Call& call);

}  // namespace overlab::analysis
