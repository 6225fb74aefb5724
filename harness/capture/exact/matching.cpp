#include "capture/exact/matching.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "model/managed.h"

namespace overlab::exact {
namespace {

using Hash = std::uint64_t;

/// A hash of the values, in their order, that goes on from `hash`.
template <typename... Values>
Hash mixed(Hash hash, const Values&... values) {
  const auto add = [&](Hash next) {
    hash = (hash + next + 1) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  };
  (add(std::hash<Values>()(values)), ...);
  return hash;
}

/// One thread's calls, each with a hash of what it does. Numbers and addresses that depend on how
/// threads took turns are left out.
struct ThreadCalls {
  std::vector<std::pair<Id, Hash>> calls;
  std::unordered_map<Id, Id> streams;  ///< numbered as the thread first used them
  Hash first = 0;
  Hash all = 0;
  bool paired = false;
};

Hash hash_of(const Trace& trace, const Call& call, Id stream) {
  Hash hash = mixed(0, trace.name(call.name), call.kind, call.outcome, stream);
  if (const Frame* frame = trace.frame(call.site)) hash = mixed(hash, frame->file, frame->line);
  for (Id index = 0; index < call.operation_count; ++index) {
    const Operation& operation = trace.operations[call.first_operation + index];
    // How much a prefetch moves depends on where its pages were.
    const bool prefetches = model::is_prefetch(trace, operation);
    hash = mixed(hash, operation.kind, prefetches ? call.size : operation.amount);
  }
  return hash;
}

std::map<Id, ThreadCalls> threads_of(const Trace& trace) {
  std::map<Id, ThreadCalls> threads;
  for (Id id = 0; id < trace.calls.size(); ++id) {
    const Call& call = trace.calls[id];
    if (call.kind == CallKind::host_work) continue;
    ThreadCalls& thread = threads[call.thread];
    if (must_match(call)) thread.streams.emplace(call.stream, thread.streams.size());
    const auto stream = thread.streams.find(call.stream);
    const Hash hash = hash_of(trace, call, stream != thread.streams.end() ? stream->second : none);
    thread.calls.emplace_back(id, hash);
    if (!must_match(call)) continue;
    if (thread.all == 0) thread.first = hash;
    thread.all = mixed(thread.all, hash);
  }
  return threads;
}

/// The nth call of a kind goes with the nth. A query is counted from the last call that had to
/// match, since a polling loop leaves more rows in one run than in another.
void match_threads(const Trace& one, const ThreadCalls& ours, const Trace& other,
                   const ThreadCalls& theirs, std::vector<Id>& twins) {
  std::multimap<Hash, Id> waiting;
  Id anchor = none;
  for (const auto& [id, hash] : theirs.calls) {
    const bool is_anchor = must_match(other.calls[id]);
    waiting.emplace(is_anchor ? hash : mixed(hash, anchor), id);
    if (is_anchor) anchor = id;
  }
  anchor = none;
  for (const auto& [id, hash] : ours.calls) {
    const bool is_anchor = must_match(one.calls[id]);
    const Hash wanted = is_anchor ? hash : mixed(hash, anchor);
    const auto twin = waiting.lower_bound(wanted);
    if (twin == waiting.end() || twin->first != wanted) continue;
    twins[id] = twin->second;
    if (is_anchor) anchor = twin->second;
    waiting.erase(twin);
  }
}

}  // namespace

bool must_match(const Call& call) {
  return call.kind != CallKind::other && call.kind != CallKind::stream_query &&
         call.kind != CallKind::event_query && call.kind != CallKind::sleep &&
         call.kind != CallKind::host_work;
}

std::vector<Id> match_calls(const Trace& one, const Trace& other) {
  std::vector<Id> twins(one.calls.size(), none);
  std::map<Id, ThreadCalls> ours = threads_of(one);
  std::map<Id, ThreadCalls> theirs = threads_of(other);
  // Threads that did all the same are paired first, then those that began alike, then any.
  const auto pair_by = [&](auto likeness) {
    std::unordered_map<Hash, std::deque<ThreadCalls*>> free;
    for (auto& [number, thread] : theirs) {
      if (!thread.paired) free[std::invoke(likeness, thread)].push_back(&thread);
    }
    for (auto& [number, thread] : ours) {
      std::deque<ThreadCalls*>& alike = free[std::invoke(likeness, thread)];
      if (thread.paired || alike.empty()) continue;
      match_threads(one, thread, other, *alike.front(), twins);
      thread.paired = alike.front()->paired = true;
      alike.pop_front();
    }
  };
  pair_by(&ThreadCalls::all);
  pair_by(&ThreadCalls::first);
  pair_by([](const ThreadCalls&) { return Hash{0}; });
  return twins;
}

}  // namespace overlab::exact
