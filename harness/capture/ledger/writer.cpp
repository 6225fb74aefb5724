#include <fcntl.h>

#include <cstdlib>

#include "capture/ledger/ledger.h"
#include "model/footprint.h"

namespace overlab::ledger {
namespace {

/// Blocks end at multiples of this address, so that one array gives the same blocks however its
/// copies cut it.
constexpr std::uint64_t block_size = 64 << 10;

Descriptor create(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
}

}  // namespace

Writer* Writer::open() {
  const char* const folder = std::getenv(folder_variable);
  if (folder == nullptr) return nullptr;
  Descriptor index = create(fs::path(folder) / index_name);
  Descriptor bytes = index ? create(fs::path(folder) / bytes_name) : Descriptor();
  return bytes ? new Writer(std::move(index), std::move(bytes)) : nullptr;
}

void Writer::add(Id owner, Part part, std::uint64_t address, std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  std::string entries;
  while (!bytes.empty()) {
    const std::string_view block = bytes.substr(0, block_size - address % block_size);
    if (const std::optional<std::uint64_t> offset = store(block)) {
      const Entry entry{owner, part, address, block.size(), *offset};
      entries.append(reinterpret_cast<const char*>(&entry), sizeof entry);
    }
    address += block.size();
    bytes.remove_prefix(block.size());
  }
  write_all(index_.get(), entries);
}

void Writer::add_memory(Id owner, Part part, const Access& access) {
  model::for_each_run(access, [&](ByteRange run) {
    add(owner, part, run.begin, {reinterpret_cast<const char*>(run.begin), run.size()});
  });
}

std::optional<std::uint64_t> Writer::store(std::string_view block) {
  const std::size_t hash = std::hash<std::string_view>()(block);
  if (const auto known = offsets_.find(hash); known != offsets_.end()) return known->second;
  if (stored_ + block.size() > most_bytes || !write_all(bytes_.get(), block)) {
    stored_ = most_bytes;
    return std::nullopt;
  }
  return offsets_[hash] = std::exchange(stored_, stored_ + block.size());
}

}  // namespace overlab::ledger
