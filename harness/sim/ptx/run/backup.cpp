#include "sim/ptx/run/backup.h"

#include <cstring>

namespace overlab::ptx {

Backup::Buffer Backup::take_buffer() {
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) return std::make_unique_for_overwrite<Buffer::element_type>();
  Buffer buffer = std::move(spare_.back());
  spare_.pop_back();
  return buffer;
}

void Backup::save(const Allocation& allocation, u64 page) {
  const u64 offset = page * Bitmap::page_bytes;
  std::unique_lock lock(mutex_);
  Page& saved = pages_[allocation.address + offset];
  lock.unlock();
  std::call_once(saved.saving, [&] {
    const std::byte* bytes = allocation.bytes + offset;
    const u64 size = std::min(Bitmap::page_bytes, allocation.size - offset);
    const bool zeros = bytes[0] == std::byte{0} && std::memcmp(bytes, bytes + 1, size - 1) == 0;
    if (zeros) return;
    saved.bytes = take_buffer();
    std::memcpy(saved.bytes->data(), bytes, size);
  });
}

void Backup::restore(const Allocation& allocation, const Bitmap& written) const {
  for (auto page = pages_.lower_bound(allocation.address);
       page != pages_.end() && page->first - allocation.address < allocation.size; ++page) {
    const u64 offset = page->first - allocation.address;
    const Buffer& saved = page->second.bytes;
    written.copy_marked(offset / Bitmap::page_bytes, saved ? saved->data() : nullptr,
                        allocation.bytes + offset);
  }
}

void Backup::clear() {
  for (auto& [address, page] : pages_) {
    if (page.bytes) spare_.push_back(std::move(page.bytes));
  }
  pages_.clear();
}

}  // namespace overlab::ptx
