#include "capture/record/sources.h"

#include <algorithm>
#include <array>

#include "model/trace/source_state.h"

namespace overlab::record {
namespace {

constexpr int sampled_after_wait = 4;
constexpr std::size_t most_sources = 4096;

bool may_have_waited(const Call& call) {
  using enum CallKind;
  constexpr std::array kinds = {device_sync, stream_sync,   event_sync, stream_query,
                                event_query, blocking_copy, release};
  return std::ranges::count(kinds, call.kind) > 0;
}

}  // namespace

void Sources::observe(Call& call, const std::vector<Operation>& operations) {
  const Operation* copy = operations.size() == 1 ? &operations.front() : nullptr;
  const bool pageable = copy != nullptr && copy->host_memory == Memory::pageable;
  if (may_have_waited(call) || (pageable && copy->kind == OperationKind::download)) since_wait_ = 0;
  if (copy == nullptr || copy->kind != OperationKind::upload || copy->accesses.empty() ||
      (!pageable && copy->host_memory != Memory::pinned)) {
    return;
  }
  if (since_wait_ == sampled_after_wait) return;
  ++since_wait_;

  const Access& source = copy->accesses.front();
  const std::optional<Sample> now = sample_of(source);
  if (!now) return;
  if (seen_.size() == most_sources) seen_.clear();
  const auto [entry, is_new] = seen_.try_emplace(source.address, *now);
  if (is_new) return;
  Sample& before = entry->second;
  const bool same = before.size == now->size ? before == *now : before.first == now->first;
  SourceState state = SourceState::changed;
  if (same) state = now->first == now->middle ? SourceState::repetitive : SourceState::unchanged;
  // The watch on the host may have seen more than a sample shows.
  if (source_state(call) == SourceState::updated && state != SourceState::unchanged) {
    state = SourceState::updated;
  }
  call.flags = static_cast<std::uint32_t>(state);
  before = *now;
}

}  // namespace overlab::record
