#include "capture/record/host_watch.h"

#include <algorithm>
#include <utility>

#include "capture/record/stack.h"
#include "capture/record/state.h"

namespace overlab::record {
namespace {

using host::Touch;

/// The driver's own threads copy and fill host memory too.
bool is_the_drivers(const Site& site) {
  for (const Frame& frame : site.frames) {
    const std::string_view module = module_name(frame);
    if (module.starts_with("liboverlab") || module.starts_with("libc.so")) continue;
    return module.starts_with("libcuda.");
  }
  return false;
}

/// Null if it has made no call. A handle is used again after its thread has ended.
Thread* thread_with(Recorder::State& state, pthread_t handle) {
  Thread* latest = nullptr;
  for (auto& [serial, thread] : state.threads) {
    if (thread.handle == handle && (latest == nullptr || serial > latest->serial)) latest = &thread;
  }
  return latest;
}

}  // namespace

HostWatch::HostWatch(Recorder::State& state, host::Guard& loaded, const HostWatching& how)
    : guard(loaded),
      flights(state.trace, state.memory, how.managed,
              [&loaded](ByteRange bytes, host::Busy busy) { loaded.set(bytes, busy); }),
      state_(state) {
  guard.start(how.hooks);
}

void HostWatch::collect() {
  has_waited_ = false;
  for (Touch touch; guard.take({&touch, 1}) > 0;) {
    if (touch.kind == Touch::Kind::wait) {
      note_wait(touch);
    } else {
      note(touch);
    }
  }
  guard.close_again();
}

void HostWatch::end_host_function(Work& work) {
  collect();
  const auto is_in_cuda = [&](std::uint64_t serial) {
    const Thread& thread = state_.threads.at(serial);
    return !thread.pending.empty() || thread.waits_after_exit;
  };
  for (const Access& written : staged.function_ended(is_in_cuda)) {
    work.accesses.push_back(written);
    work.provenance = Provenance::measured;
  }
}

void HostWatch::stop() {
  guard.stop();
  collect();
  if (flights.left_some_out()) {
    state_.rows.add_limit(
        "The host's own accesses to registered memory that is read-only, or that shares a page "
        "with "
        "other data, as at the two ends of a small buffer.");
  }
  if (guard.has_given_up()) {
    state_.rows.add_limit(
        "Some of the host's own accesses: the system would not protect a buffer's pages.");
  }
  state_.rows.changed(none, none);
}

void HostWatch::note(const Touch& touch) {
  const Id site = state_.rows.site({touch.stack.begin(), std::ranges::find(touch.stack, 0)});
  const bool reads = touch.kind == Touch::Kind::read;
  if (is_the_drivers(state_.trace.sites[site])) return;
  if (has_waited_ && touch.count == 1 && !flights.is_busy(touch.first.begin)) return;
  if (reads && polling_sites_.contains(site)) {
    for (std::uint32_t index = 0; index < touch.count; ++index) {
      learn_from(touch.first.begin + index * touch.step);
    }
    return;
  }

  Work work{.accesses = {{.address = touch.first.begin,
                          .size = touch.first.size(),
                          .pitch = touch.count > 1 ? touch.step : 0,
                          .rows = touch.count,
                          .kind = reads ? AccessKind::read : AccessKind::write}},
            .provenance = Provenance::measured};
  Thread* const thread = thread_with(state_, touch.thread);
  if (thread != nullptr && thread->host_run != nullptr) {
    thread->host_run->work.accesses.push_back(work.accesses.front());
    thread->host_run->work.provenance = Provenance::measured;
    return;
  }

  Toucher& toucher = touchers_[touch.thread];
  Id& number = thread != nullptr ? thread->number : toucher.number;
  if (number == none) number = state_.numbered_threads++;
  if (thread != nullptr) state_.rows.end_polling(thread->polling);
  const Nanos time = state_.options.clock();
  const Call call{.kind = CallKind::host_work,
                  .name = state_.rows.name(reads ? "host read" : "host write"),
                  .site = site,
                  .thread = number,
                  .start = time,
                  .end = time};
  Operation operation{.kind = OperationKind::host_work, .name = call.name, .site = site};
  state_.describe(operation, std::move(work));
  const Id row = state_.rows.add(call, {operation});
  if (reads) toucher.last_read = row;
}

void HostWatch::note_wait(const Touch& touch) {
  const Id awaited = learn_from(touch.first.begin);
  const Id row = std::exchange(touchers_[touch.thread].last_read, none);
  if (row == none) return;
  Call& call = state_.trace.calls[row];
  std::vector<Access>& accesses = state_.trace.operations[call.first_operation].accesses;
  if (accesses.front().address != touch.first.begin) return;
  accesses.clear();
  if (awaited < call.first_operation) call.then_awaited = awaited;
  polling_sites_.insert(call.site);
  state_.rows.changed(row, none);
}

Id HostWatch::learn_from(std::uint64_t flag) {
  has_waited_ = true;
  const Id writer = flights.writer_of(flag);
  flights.land(writer);
  return writer;
}

}  // namespace overlab::record
