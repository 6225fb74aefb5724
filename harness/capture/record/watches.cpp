#include "capture/record/watches.h"

#include <algorithm>
#include <cstring>

namespace overlab::record {
namespace {

constexpr std::uint64_t word_size = sizeof(std::uint32_t);

bool ends_with_call(const Call& call) {
  return call.kind == CallKind::host_work || call.kind == CallKind::blocking_copy;
}

}  // namespace

void Watches::enable(bool on) {
  on_ = on;
  watches_.clear();
  events_.clear();
  device_writes_.clear();
}

void Watches::observe(const Call& call, const std::vector<Operation>& operations) {
  if (!on_ || call.outcome != Outcome::ok) return;
  const CallKind kind = call.kind;
  if (kind == CallKind::event_record) events_[call.event] = {call.stream, uploads_};
  if (kind == CallKind::event_destroy || kind == CallKind::device_record) events_.erase(call.event);
  if (kind == CallKind::stream_sync || kind == CallKind::stream_query) {
    forget_up_to({call.stream, uploads_});
  }
  if (kind == CallKind::event_sync || kind == CallKind::event_query) {
    forget_up_to(events_[call.event]);
  }
  if (kind == CallKind::device_sync) {
    std::erase_if(watches_, [&](const Watch& one) { return one.device == call.device; });
  }

  for (const Operation& operation : operations) {
    expect_writes(call, operation);
    const bool taken = ends_with_call(call) || operation.source_order == SourceOrder::during_call;
    const bool has_source = operation.kind == OperationKind::upload && !operation.accesses.empty();
    if (has_source && !taken) watch(operation);
  }
}

void Watches::expect_writes(const Call& call, const Operation& operation) {
  for (const Access& access : operation.accesses) {
    if (!on_ || !access.writes() || access.memory != Memory::pinned) continue;
    forget(access.address, access.end());
    if (!ends_with_call(call)) note_device_write(access.address, access.end());
  }
}

void Watches::watch(const Operation& upload) {
  const Access& source = upload.accesses.front();
  const MemoryMap::Entry* entry = memory_.find(source.address);
  if (host_functions_ > 0 || source.size < word_size || entry == nullptr ||
      entry->memory != Memory::pinned || source.end() > entry->end() ||
      (entry->registered && !is_mapped(source))) {
    return;
  }
  const auto later = device_writes_.lower_bound(source.end());
  if (later != device_writes_.begin() && std::prev(later)->second > source.address) return;

  std::erase_if(watches_, [&](const Watch& one) {
    return one.source.address == source.address && one.source.end() == source.end() &&
           one.mark.stream == upload.stream;
  });
  if (watches_.size() == most_watches) watches_.pop_front();
  Watch added{source, {upload.stream, ++uploads_}, upload.device, entry->registered};
  const std::uint64_t row_words = source.size / word_size;
  for (std::size_t index = 0; index < samples; ++index) {
    const std::uint64_t at = (row_words * source.rows - 1) * index / (samples - 1);
    added.addresses[index] =
        source.address + at / row_words * source.pitch + at % row_words * word_size;
  }
  added.seen = added.sample();
  watches_.push_back(added);
}

void Watches::note_device_write(std::uint64_t address, std::uint64_t end) {
  auto later = device_writes_.upper_bound(end);
  while (later != device_writes_.begin() && std::prev(later)->second >= address) {
    address = std::min(address, std::prev(later)->first);
    end = std::max(end, std::prev(later)->second);
    device_writes_.erase(std::prev(later));
  }
  device_writes_[address] = end;
}

void Watches::forget(std::uint64_t address, std::uint64_t end) {
  std::erase_if(watches_, [&](const Watch& one) {
    return one.source.address < end && address < one.source.end();
  });
}

void Watches::forget_up_to(Mark mark) {
  std::erase_if(watches_, [&](const Watch& one) {
    return one.mark.stream == mark.stream && one.mark.uploads <= mark.uploads;
  });
}

void Watches::host_function_begins() {
  ++host_functions_;
  watches_.clear();
}

std::vector<Access> Watches::changes() {
  std::vector<Access> writes;
  if (pauses_ > 0) return writes;
  std::erase_if(watches_, [&](const Watch& one) {
    if (one.registered && !is_mapped(one.source)) return true;
    const Samples now = one.sample();
    if (now == one.seen) return false;
    std::size_t first = 0;
    std::size_t last = samples - 1;
    while (now[first] == one.seen[first]) ++first;
    while (now[last] == one.seen[last]) --last;
    // Only as far as was seen, or the write could meet a neighbour's copy that it never touched.
    if (one.source.rows > 1) last = first;
    writes.push_back({.address = one.addresses[first],
                      .size = one.addresses[last] + word_size - one.addresses[first],
                      .memory = Memory::pinned,
                      .kind = AccessKind::write});
    return true;
  });
  return writes;
}

Watches::Samples Watches::Watch::sample() const {
  Samples values{};
  for (std::size_t index = 0; index < samples; ++index) {
    std::memcpy(&values[index], reinterpret_cast<const void*>(addresses[index]), word_size);
  }
  return values;
}

}  // namespace overlab::record
