#pragma once

#include <vector>

#include "model/trace/ids.h"

namespace overlab::record {
class Recorder;
}

// Puts a graded program's own waits in its trace (model/host_waits.h), so that pieces which the
// host runs one after another earn no overlap. All of it does nothing until `start`.
namespace overlab::sim::host_order {

void start(record::Recorder& recorder);
/// For the child of a fork.
void stop();
bool is_started();
/// Whether it is started, and the program has joined every other thread.
bool has_lone_thread();

/// These bracket each of the program's CUDA calls. `row` may be `none`. The second returns whether
/// the call was one that waits for the device.
void before_call();
bool after_call(Id row);

/// The calling thread's calls so far come before the later calls of whoever takes word at `place`.
void leave_word(const void* place);
void take_word(const void* place);
void forget_word(const void* place);

/// The calling thread starts another, or a team, which takes word at `place`.
void fork_threads(const void* place);
/// It has waited for their end, of which they left word at `place`.
void join_threads(const void* place);

/// These threads cannot go on until the wait that the calling thread is in has returned.
void note_holding_up(std::vector<Id> threads);

/// The lone thread waits by means of its own, and this host function is the next that can wake it.
void note_awaited(Id operation);

/// A sleep counts unless chance may decide whether it is made: in a loop that polls, or where it
/// may be a wait for another thread or for a host function.
void note_sleep(Nanos duration);

}  // namespace overlab::sim::host_order
