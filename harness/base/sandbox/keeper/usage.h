#pragma once

#include <cstdint>
#include <vector>

namespace overlab::sandbox::keeper {

struct Descendant {
  int pid = 0;
  int parent = 0;
  std::uint64_t threads = 0;
};

std::vector<Descendant> descendants();

/// Resident bytes that no file backs.
std::uint64_t memory_of(int pid);

/// Bytes on disk below a folder. Every entry counts as a block at least.
std::uint64_t disk_use(const char* folder);

}  // namespace overlab::sandbox::keeper
