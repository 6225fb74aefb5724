#include "capture/record/host_watch.h"

#include <algorithm>
#include <utility>

#include "capture/record/stack.h"
#include "capture/record/state.h"
#include "model/footprint.h"
#include "model/trace/source_state.h"

namespace overlab::record {
namespace {

using host::Touch;

/// Null if it has made no call. A handle is used again after its thread has ended.
Thread* thread_with(Recorder::State& state, pthread_t handle) {
  Thread* latest = nullptr;
  for (auto& [serial, thread] : state.threads) {
    if (thread.handle == handle && (latest == nullptr || serial > latest->serial)) latest = &thread;
  }
  return latest;
}

}  // namespace

HostWatch::HostWatch(Recorder::State& state, host::Guard& guard, const HostWatching& how)
    : state_(state), guard_(guard), flights_(state.trace, state.memory, how.managed, *this) {
  guard_.start(how.hooks);
  state.rows.on_written = [this](Id row) { flights_.add_call(row); };
}

void HostWatch::begin(CallKind kind) {
  const bool may_be_polling =
      kind == CallKind::other || kind == CallKind::stream_query || kind == CallKind::event_query;
  if (!may_be_polling) guard_.end_polling();
  staged_.look_again();
}

/// A GPU may finish a small download before its call returns, and then the old value is gone.
void HostWatch::submits(const Request& request) {
  const ByteRange target{request.target.address, request.target.address + request.size};
  const MemoryMap::Entry* const entry = state_.memory.find(target.begin);
  if (request.payload == Payload::copy && request.rows == 1 && entry != nullptr &&
      entry->memory == Memory::pinned && !entry->registered && target.end <= entry->end()) {
    guard_.keep_old_values(target);
  }
}

void HostWatch::exit() {
  collect();  // other threads' touches came before this call's news
  guard_.leave_cuda();
}

void HostWatch::observe(Call& call, const std::vector<Operation>& operations) {
  staged_.observe(call, operations, state_.thread().serial);
  const auto verdict = trap_.observe(call, operations);
  if (!verdict) return;
  open(*verdict);
  if (verdict->builds_on_results && operations.size() == 1 && !guard_.has_given_up()) {
    call.flags = static_cast<std::uint32_t>(SourceState::updated);
  }
}

void HostWatch::forget(ByteRange bytes) {
  if (const auto verdict = trap_.forget(bytes)) open(*verdict);
  flights_.forget(bytes);
}

void HostWatch::open(const ResultTrap::Verdict& trap) {
  for (const ByteRange page : trap.pages) flights_.announce(page);
}

void HostWatch::changed(ByteRange bytes, host::Busy busy) {
  guard_.set(bytes, busy);
  if (busy.use == host::Use::none && state_.residency) {
    state_.residency->for_each_away(host::pages_of(bytes), [&](ByteRange away) {
      const ByteRange pages = host::pages_within(away);
      const ByteRange both{std::max(pages.begin, bytes.begin), std::min(pages.end, bytes.end)};
      if (both.begin < both.end) guard_.set(both, {.use = host::Use::written, .away = true});
    });
  }
  for (const ByteRange page : trap_.pages()) {
    const ByteRange both{std::max(page.begin, bytes.begin), std::min(page.end, bytes.end)};
    if (both.begin < both.end && busy.use == host::Use::none)
      guard_.set(both, {host::Use::written});
  }
}

void HostWatch::collect() {
  for (Touch touch; guard_.take({&touch, 1}) > 0;) {
    if (touch.kind == Touch::Kind::wait || touch.kind == Touch::Kind::peek) {
      note_wait(touch);
    } else {
      note_managed_use(touch);
      if (!touch.fetches) note(touch);
    }
  }
  guard_.close_again();
}

void HostWatch::begin_host_function() {
  collect();
  staged_.look_again();
}

void HostWatch::end_host_function(Work& work) {
  collect();
  const auto is_in_cuda = [&](std::uint64_t serial) {
    const Thread& thread = state_.threads.at(serial);
    return !thread.pending.empty() || thread.waits_after_exit;
  };
  for (const Access& written : staged_.function_ended(is_in_cuda)) {
    work.accesses.push_back(written);
    work.provenance = Provenance::measured;
  }
}

void HostWatch::stop() {
  guard_.stop();
  collect();
  if (flights_.left_some_out()) {
    state_.rows.add_limit(
        "The host's own accesses to registered memory that is read-only, or that shares a page "
        "with other data, as at the two ends of a small buffer.");
  }
  if (guard_.has_given_up()) {
    state_.rows.add_limit(
        "Some of the host's own accesses: the system would not protect a buffer's pages.");
  }
  state_.rows.changed(none, none);
}

void HostWatch::note(const Touch& touch) {
  constexpr std::size_t most_kept_reads = 128;
  const Id site = state_.rows.site({touch.stack.begin(), std::ranges::find(touch.stack, 0)});
  const bool reads = touch.kind == Touch::Kind::read;
  // The driver's own threads copy and fill host memory too.
  if (innermost_module(state_.trace.sites[site]).starts_with("libcuda.")) return;
  if (!flights_.is_busy(touch.first.begin) && trap_.note(touch)) return;
  if (reads && polling_sites_.contains(site)) {
    for (std::uint32_t index = 0; index < touch.count; ++index) {
      learn_from(touch.first.begin + index * touch.step, touch.thread, site);
    }
    return;
  }

  const Access access{.address = touch.first.begin,
                      .size = touch.first.size(),
                      .pitch = touch.count > 1 ? touch.step : 0,
                      .rows = touch.count,
                      .kind = reads ? AccessKind::read : AccessKind::write};
  Thread* const thread = thread_with(state_, touch.thread);
  if (thread != nullptr && thread->host_run != nullptr) {
    thread->host_run->work.accesses.push_back(access);
    thread->host_run->work.provenance = Provenance::measured;
    return;
  }
  const Id row = add_row(reads ? "host read" : "host write", touch.thread, site, {access});
  std::deque<Read>& kept = touchers_[touch.thread].reads;
  if (reads) kept.push_front({row, access});
  if (kept.size() > most_kept_reads) kept.pop_back();
}

/// A loop that is seen in each page, or in each block, has used all that lies between.
void HostWatch::note_managed_use(const Touch& touch) {
  // A host function runs late, and would take pages from the prefetches that are behind it.
  const Thread* const thread = thread_with(state_, touch.thread);
  if (!state_.residency || (thread != nullptr && thread->host_run != nullptr)) return;
  const bool writes = touch.kind == Touch::Kind::write;
  const ByteRange first = touch.first;
  if (touch.step <= host::pages_of(first).size()) {
    const std::uint64_t end = first.end + (touch.count - 1) * touch.step;
    return state_.residency->host_uses({first.begin, end}, writes);
  }
  for (std::uint64_t shift = 0; shift < touch.count * touch.step; shift += touch.step) {
    state_.residency->host_uses({first.begin + shift, first.end + shift}, writes);
  }
}

/// The read that began a wait was no mistake, and nor is any other at its site.
void HostWatch::note_wait(const Touch& touch) {
  const std::deque<Read>& reads = touchers_[touch.thread].reads;
  for (std::uint32_t index = 0; index < touch.count; ++index) {
    const std::uint64_t flag = touch.first.begin + index * touch.step;
    const auto first = std::ranges::find_if(reads, [&](const Read& read) {
      return model::touches(read.access, {flag, flag + 1});
    });
    const Id site = first != reads.end() ? state_.trace.calls[first->row].site : none;
    if (site != none && polling_sites_.insert(site).second) {
      for (const Read& read : reads) {
        const Call& call = state_.trace.calls[read.row];
        if (call.site != site) continue;
        state_.trace.operations[call.first_operation].accesses.clear();
        state_.rows.changed(read.row, none);
      }
    }
    if (touch.kind == Touch::Kind::wait) learn_from(flag, touch.thread, site);
  }
}

void HostWatch::learn_from(std::uint64_t flag, pthread_t thread, Id site) {
  const Id writer = flights_.writer_of(flag);
  if (writer == none) return;
  flights_.land(writer);
  add_row("host wait", thread, site, {}, writer);
}

Id HostWatch::add_row(std::string_view name, pthread_t handle, Id site,
                      std::vector<Access> accesses, Id awaited) {
  Thread* const thread = thread_with(state_, handle);
  Id& number = thread != nullptr ? thread->number : touchers_[handle].number;
  if (number == none) number = state_.numbered_threads++;
  if (thread != nullptr) state_.rows.end_polling(thread->polling);
  const Nanos time = state_.options.clock();
  const Call call{.kind = CallKind::host_work,
                  .name = state_.rows.name(name),
                  .site = site,
                  .thread = number,
                  .then_awaited = awaited,
                  .start = time,
                  .end = time};
  Operation operation{.kind = OperationKind::host_work, .name = call.name, .site = site};
  state_.describe(operation, {.accesses = std::move(accesses), .provenance = Provenance::measured});
  return state_.rows.add(call, {operation});
}

}  // namespace overlab::record
