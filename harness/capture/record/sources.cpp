#include "capture/record/sources.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>

#include "model/trace/source_state.h"

namespace overlab::record {
namespace {

constexpr std::uint64_t sample_bytes = 256;
constexpr int sampled_after_wait = 4;
constexpr std::size_t most_sources = 4096;

bool may_have_waited(const Call& call) {
  using enum CallKind;
  constexpr std::array kinds = {device_sync, stream_sync,   event_sync, stream_query,
                                event_query, blocking_copy, release};
  return std::ranges::count(kinds, call.kind) > 0;
}

}  // namespace

/// The system call fails where a plain read would fault: the pages may be protected, or gone.
std::optional<Sources::Sample> Sources::sample(const Access& source) {
  const std::uint64_t size = std::min(sample_bytes, source.size);
  const auto at = [&](std::uint64_t offset) {
    return iovec{reinterpret_cast<void*>(source.address + std::min(offset, source.size - size)),
                 size};
  };
  const std::array from = {at(0), at(source.size / 2), at(source.size)};
  std::array<char, 3 * sample_bytes> bytes{};
  const iovec to{bytes.data(), 3 * size};
  const int programs_errno = errno;
  const ssize_t taken = process_vm_readv(getpid(), &to, 1, from.data(), from.size(), 0);
  errno = programs_errno;
  if (taken != static_cast<ssize_t>(to.iov_len)) return std::nullopt;
  const auto digest = [&](std::size_t part) {
    return std::hash<std::string_view>()({&bytes[part * size], size});
  };
  return Sample{source.size, digest(0), digest(1), digest(2)};
}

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
  const std::optional<Sample> now = sample(source);
  if (!now) return;
  if (seen_.size() == most_sources) seen_.clear();
  const auto [entry, is_new] = seen_.try_emplace(source.address, *now);
  if (is_new) return;
  Sample& before = entry->second;
  const bool same = before.size == now->size ? before == *now : before.first == now->first;
  SourceState state = SourceState::changed;
  if (same) state = now->first == now->middle ? SourceState::repetitive : SourceState::unchanged;
  call.flags = static_cast<std::uint32_t>(state);
  before = *now;
}

}  // namespace overlab::record
