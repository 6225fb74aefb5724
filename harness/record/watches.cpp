#include "record/watches.h"

#include <algorithm>
#include <cstring>

namespace overlab::record {
namespace {

constexpr std::uint64_t word = sizeof(std::uint32_t);

bool meets(const Access& access, std::uint64_t address, std::uint64_t end) {
  return access.address < end && address < end_of(access);
}

}  // namespace

void Watches::enable(bool on) {
  on_ = on;
  watches_.clear();
  device_writes_.clear();
}

void Watches::observe(const Operation& operation) {
  if (!on_) return;
  for (const Access& access : operation.accesses) {
    if (!access.write || access.memory != Memory::pinned) continue;
    forget(access.address, end_of(access));
    if (operation.kind != OperationKind::host_work) device_writes_.push_back(access);
  }
  if (operation.kind != OperationKind::upload || host_functions_ > 0) return;
  const Access& source = operation.accesses.front();
  if (source.memory != Memory::pinned || source.size < word) return;
  for (const Access& written : device_writes_) {
    if (meets(written, source.address, end_of(source))) return;
  }
  std::erase_if(watches_, [&](const Watch& watch) {
    return watch.source.address == source.address && end_of(watch.source) == end_of(source);
  });
  if (watches_.size() == most_watches) watches_.pop_front();
  watches_.push_back({source, sample(source)});
}

void Watches::forget(std::uint64_t address, std::uint64_t end) {
  std::erase_if(watches_, [&](const Watch& watch) { return meets(watch.source, address, end); });
}

void Watches::host_function_begins() {
  ++host_functions_;
  watches_.clear();
}

std::vector<Access> Watches::changes() {
  std::vector<Access> writes;
  std::erase_if(watches_, [&](const Watch& watch) {
    const Samples now = sample(watch.source);
    if (now == watch.seen) return false;
    std::size_t first = 0;
    std::size_t last = samples - 1;
    while (now[first] == watch.seen[first]) ++first;
    while (now[last] == watch.seen[last]) --last;
    // Only as far as was seen, or the write could meet a neighbour's copy that it never touched.
    if (watch.source.rows > 1) last = first;
    const std::uint64_t address = sample_address(watch.source, first);
    writes.push_back({.address = address,
                      .size = sample_address(watch.source, last) + word - address,
                      .memory = Memory::pinned,
                      .write = true});
    return true;
  });
  return writes;
}

std::uint64_t Watches::sample_address(const Access& source, std::size_t index) {
  const std::uint64_t row_words = source.size / word;
  const std::uint64_t at = (row_words * source.rows - 1) * index / (samples - 1);
  return source.address + at / row_words * source.pitch + at % row_words * word;
}

Watches::Samples Watches::sample(const Access& source) {
  Samples values{};
  for (std::size_t index = 0; index < samples; ++index) {
    std::memcpy(&values[index], reinterpret_cast<const void*>(sample_address(source, index)), word);
  }
  return values;
}

}  // namespace overlab::record
