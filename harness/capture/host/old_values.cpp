#include "capture/host/old_values.h"

#include <algorithm>

namespace overlab::host {

OldValues::Buffer& OldValues::place_for(ByteRange bytes) {
  for (Buffer& buffer : buffers_) {
    if (buffer.has(bytes) && buffer.bytes.size() == bytes.size()) return buffer;
  }
  Buffer& oldest = *std::ranges::min_element(buffers_, {}, &Buffer::last_work);
  return oldest = {.bytes = bytes, .first_work = work_};
}

bool OldValues::note_work(ByteRange bytes) {
  ++work_;
  for (Buffer& buffer : buffers_) {
    if (buffer.bytes.begin < bytes.end && bytes.begin < buffer.bytes.end) buffer.last_work = work_;
  }
  if (bytes.size() == 0 || bytes.size() > most_bytes) return false;
  Buffer& buffer = place_for(bytes);
  if (buffer.held.none()) buffer.first_work = work_;
  buffer.last_work = work_;
  return buffer.held.count() < bytes.size();
}

void OldValues::copy(ByteRange bytes) {
  Buffer& buffer = place_for(bytes);
  const auto* const now = reinterpret_cast<const volatile unsigned char*>(bytes.begin);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (!buffer.held[index]) buffer.values[index] = now[index];
    buffer.held[index] = true;
  }
}

std::optional<std::uint64_t> OldValues::take(ByteRange word) {
  std::optional<std::uint64_t> found;
  for (const Buffer& buffer : buffers_) {
    if (found || !buffer.has(word)) continue;
    std::uint64_t value = 0;
    bool whole = true;
    for (std::uint64_t at = word.end; at-- > word.begin;) {
      whole = whole && buffer.held[at - buffer.bytes.begin];
      value = value << 8 | buffer.values[at - buffer.bytes.begin];
    }
    if (whole) found = value;
  }
  forget(word);
  return found;
}

void OldValues::forget(ByteRange bytes) {
  for (Buffer& buffer : buffers_) {
    if (buffer.held.none()) continue;
    const std::uint64_t end = std::min(bytes.end, buffer.bytes.end);
    for (std::uint64_t at = std::max(bytes.begin, buffer.bytes.begin); at < end; ++at) {
      buffer.held[at - buffer.bytes.begin] = false;
    }
  }
}

void OldValues::forget_up_to(std::uint64_t flag) {
  std::uint64_t awaited = 0;
  for (const Buffer& buffer : buffers_) {
    if (buffer.has({flag, flag + 1})) awaited = std::max(awaited, buffer.last_work);
  }
  for (Buffer& buffer : buffers_) {
    if (awaited == 0 || buffer.first_work <= awaited) buffer.held.reset();
  }
}

}  // namespace overlab::host
