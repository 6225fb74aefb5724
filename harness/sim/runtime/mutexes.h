#pragma once

#include "model/trace/ids.h"

// A solution's mutex carries time only from a holder that waited for the device, because then its
// next holder waits for the device too. If every mutex did, even one that only guards a queue,
// predictions would depend on which thread happened to take it first.
namespace overlab::sim {

/// The calling thread has been waiting for the device from `since` until now.
void note_device_wait(Nanos since);

/// Moves the calling thread's clock up to what its mutexes carry. It is asked at every call, since
/// a condition variable takes its mutex back unseen.
void follow_held_mutexes();

}  // namespace overlab::sim
