#include <fcntl.h>

#include <algorithm>

#include "capture/ledger/ledger.h"

namespace overlab::ledger {
namespace {

/// Follows no link, and does not wait for a pipe.
Descriptor open_plain_file(const fs::path& path) {
  if (!fs::is_regular_file(fs::symlink_status(path))) return {};
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

Reader::Reader(const fs::path& folder) : bytes_(open_plain_file(folder / bytes_name)) {
  const Descriptor index = open_plain_file(folder / index_name);
  std::vector<Entry> batch(4096);
  ssize_t size = 0;
  while ((size = ::read(index.get(), batch.data(), batch.size() * sizeof(Entry))) > 0) {
    for (const Entry& entry : std::span(batch).first(size / sizeof(Entry))) {
      if (entry.size > 0) entries_[{entry.owner, entry.part}].push_back(entry);
    }
  }
  for (auto& [key, list] : entries_) std::ranges::stable_sort(list, {}, &Entry::address);
}

bool Reader::read(Id owner, Part part, ByteRange range, char* into) const {
  const auto found = entries_.find({owner, part});
  if (found == entries_.end()) return false;
  const std::vector<Entry>& list = found->second;
  auto entry = std::ranges::upper_bound(list, range.begin, {}, &Entry::address);
  if (entry != list.begin()) --entry;
  for (; range.size() > 0 && entry != list.end() && entry->address <= range.begin; ++entry) {
    const std::uint64_t skipped = range.begin - entry->address;
    if (skipped >= entry->size) continue;
    const std::uint64_t size = std::min(entry->size - skipped, range.size());
    const auto offset = static_cast<off_t>(entry->offset + skipped);
    if (::pread(bytes_.get(), into, size, offset) != static_cast<ssize_t>(size)) return false;
    into += size;
    range.begin += size;
  }
  return range.size() == 0;
}

std::string Reader::whole(Id owner, Part part) const {
  const auto found = entries_.find({owner, part});
  if (found == entries_.end()) return "";
  const Entry& last = found->second.back();
  std::string bytes(std::min(last.address + last.size, most_bytes), '\0');
  return read(owner, part, {0, bytes.size()}, bytes.data()) ? bytes : "";
}

}  // namespace overlab::ledger
