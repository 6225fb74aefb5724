#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/trace/operation.h"

namespace overlab::record {

/// One of CUDA's opaque handles: a stream, an event, a graph or a node.
using Handle = const void*;

/// Whatever the caller wants to find again behind an operation. The simulator keeps here what it
/// needs to carry the operation out. It follows a graph node through clones and updates.
using Attachment = std::shared_ptr<void>;

/// A kernel launch or a kernel node, as the program gave it.
struct Launch {
  /// The kernel's host stub, or the handle that CUDA gave for it. nvcc 13 launches by handle.
  const void* function = nullptr;
  std::string_view symbol;  ///< the mangled name, where CUDA tells it
  void** arguments = nullptr;
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};

  std::uint64_t threads() const {
    return std::uint64_t{grid[0]} * grid[1] * grid[2] * block[0] * block[1] * block[2];
  }
};

/// What a kernel or a host function does; the fields are Operation's. The recorder fills in each
/// access's `memory`, and drops those that are empty.
struct Work {
  std::string name;
  std::vector<Access> accesses;
  std::uint64_t amount = 0;
  Nanos nominal = 0;
  Provenance provenance = Provenance::arguments;
  bool narrow = false;
};

struct Allocation {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Memory memory = Memory::unknown;
  Id device = 0;
  bool registered = false;  ///< pinned by cudaHostRegister
  bool hidden = false;      ///< the harness's own
  /// Its first and last page may also hold a lock, a stack or a stream's buffer.
  bool shares_pages = false;
  bool read_only = false;  ///< registered so, and perhaps not writable by the host either
  bool mapped = false;     ///< pinned for kernels to use

  std::uint64_t end() const { return address + size; }
};

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace overlab::record
