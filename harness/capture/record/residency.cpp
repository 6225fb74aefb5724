#include "capture/record/residency.h"

#include <algorithm>

#include "capture/record/state.h"
#include "model/device.h"
#include "model/managed.h"

namespace overlab::record {
namespace {

/// Faults on less than this, as on a flag or a sum, are not listed as migrations.
constexpr std::uint64_t least_migration = 64 << 10;
/// The most that the driver moves at once.
constexpr std::uint64_t largest_migration = 2 << 20;

/// Pages that are faulted in cross the bus as slowly as pageable memory does.
Nanos fault_time(std::uint64_t bytes) {
  constexpr model::DeviceModel device;
  return static_cast<Nanos>(static_cast<double>(bytes) * device.pageable_factor /
                            device.bytes_per_ns);
}

}  // namespace

void Residency::settle(Id operation) {
  const std::lock_guard lock(state_.mutex);
  settled_ = operation;
}

std::uint64_t Residency::prefetch(Id id) {
  const std::lock_guard lock(state_.mutex);
  Operation& operation = state_.trace.operations[id];
  const ByteRange range = model::prefetch_range(state_.trace, operation);
  const Id device = operation.target_device;
  operation.amount = 0;
  bytes_.visit(range, [&](ByteRange run, Whereabouts& pages) {
    // A kernel that has not run yet may take what is still on the host.
    const bool is_there = pages.device() == device && (device != none || settled_ == id);
    if (!is_there) operation.amount += run.size();
    add_move(pages, {id, device, id});
  });
  under_way_.insert(id);
  changed(range);
  state_.rows.changed(none, id);
  return operation.amount;
}

void Residency::carried_out(Id id) {
  const std::lock_guard lock(state_.mutex);
  under_way_.erase(id);
  const Operation& operation = state_.trace.operations[id];
  if (operation.kind == OperationKind::download || operation.kind == OperationKind::host_copy)
    return;
  for (const Access& access : operation.accesses) {
    if (!access.writes()) continue;
    model::for_each_managed_range(access, [&](ByteRange range) { take(id, range); });
  }
}

Nanos Residency::fault_in(Id id, Nanos start) {
  const std::lock_guard lock(state_.mutex);
  const Operation& kernel = state_.trace.operations[id];
  std::uint64_t faulted = 0;
  for (const Access& access : kernel.accesses) {
    model::for_each_managed_range(access, [&](ByteRange range) { faulted += take(id, range); });
  }
  if (faulted == 0) return 0;
  const Nanos time = fault_time(faulted);
  add_migrations({.to_device = true,
                  .device = kernel.device,
                  .bytes = faulted,
                  .start = start,
                  .end = start + time});
  state_.trace.calls[kernel.call].size += faulted;
  state_.rows.changed(kernel.call, none);
  return time;
}

/// All that the operation follows has been carried out, so a prefetch under way is of no use to it.
bool Residency::are_there(const Whereabouts& pages, Id device, Id operation) const {
  auto later = std::ranges::upper_bound(pages.moves, operation, {}, &Move::from);
  for (; later != pages.moves.begin() && later[-1].device == device; --later) {
    if (!under_way_.contains(later[-1].prefetch)) return true;
  }
  return false;
}

void Residency::add_move(Whereabouts& pages, const Move& move) const {
  std::vector<Move>& moves = pages.moves;
  const auto unsettled = std::ranges::lower_bound(moves, settled_, {}, &Move::from);
  if (unsettled != moves.begin()) {
    moves.front().device = unsettled[-1].device;
    moves.erase(moves.begin() + 1, unsettled);
  }
  moves.insert(std::ranges::upper_bound(moves, move.from, {}, &Move::from), move);
}

std::uint64_t Residency::take(Id id, ByteRange bytes) {
  const Id device = state_.trace.operations[id].device;
  std::uint64_t taken = 0;
  bytes_.visit(bytes, [&](ByteRange run, Whereabouts& pages) {
    if (pages.stays || are_there(pages, device, id)) return;
    taken += run.size();
    add_move(pages, {id, device});
  });
  if (taken > 0) changed(bytes);
  return taken;
}

void Residency::host_uses(ByteRange bytes, bool writes) {
  const std::lock_guard lock(state_.mutex);
  Migration migration;
  bytes_.visit(bytes, [&](ByteRange run, Whereabouts& pages) {
    if (pages.device() == none || (pages.read_mostly && !writes)) return;
    migration.device = pages.device();
    migration.bytes += run.size();
    add_move(pages, {.from = static_cast<Id>(state_.trace.operations.size())});
  });
  if (migration.bytes == 0) return bytes_.join(bytes);
  changed(bytes);
  // The host's code has been given its time already, since its last call.
  const auto& calls = state_.trace.calls;
  const auto last_call = std::find_if(calls.rbegin(), calls.rend(), [](const Call& call) {
    return call.kind != CallKind::host_work;
  });
  const Nanos now = state_.options.clock();
  migration.start = std::min(std::max(host_faults_end_, last_call->end), now);
  migration.end = host_faults_end_ = std::min(migration.start + fault_time(migration.bytes), now);
  add_migrations(migration);
}

void Residency::advise(ByteRange bytes, Advice advice, bool holds) {
  const std::lock_guard lock(state_.mutex);
  bytes_.visit(bytes, [&](ByteRange, Whereabouts& pages) {
    (advice == Advice::stays ? pages.stays : pages.read_mostly) = holds;
  });
}

void Residency::forget(ByteRange bytes) {
  const std::lock_guard lock(state_.mutex);
  bool was_away = false;
  for_each_away(bytes, [&](ByteRange) { was_away = true; });
  bytes_.assign(bytes, {});
  if (was_away) return changed(bytes);
  bytes_.join(bytes);
}

void Residency::for_each_away(ByteRange bytes, const std::function<void(ByteRange)>& visit) const {
  std::uint64_t begin = bytes.begin;
  for (std::uint64_t at = begin; at < bytes.end;) {
    const auto [run, pages] = bytes_.at(at);
    if (pages.device() == none) {
      if (begin < at) visit({begin, at});
      begin = run.end;
    }
    at = run.end;
  }
  if (begin < bytes.end) visit({begin, bytes.end});
}

void Residency::changed(ByteRange bytes) {
  bytes_.join(bytes);
  if (state_.host_watch) state_.host_watch->moved(bytes);
}

void Residency::add_migrations(Migration whole) {
  if (whole.bytes < least_migration) return;
  const std::uint64_t parts = (whole.bytes + largest_migration - 1) / largest_migration;
  for (std::uint64_t left = parts; left > 0; --left) {
    Migration part = whole;
    part.bytes = whole.bytes / left;
    part.end = whole.start + (whole.end - whole.start) / static_cast<Nanos>(left);
    state_.trace.migrations.push_back(part);
    whole.bytes -= part.bytes;
    whole.start = part.end;
  }
}

}  // namespace overlab::record
