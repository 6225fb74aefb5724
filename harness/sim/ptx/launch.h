#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/ptx/counters.h"
#include "sim/ptx/host.h"
#include "sim/ptx/module.h"

namespace overlab::ptx {

using Dim3 = std::array<std::uint32_t, 3>;

/// The caller has checked the sizes against the device's limits.
struct Launch {
  Dim3 grid = {1, 1, 1};
  Dim3 block = {1, 1, 1};
  std::uint32_t dynamic_shared_bytes = 0;
  /// Laid out as `Kernel::parameters` says.
  std::span<const std::byte> parameters;
  /// Where each of `Module::variables()` is on this device.
  std::span<const std::uint64_t> variables;
  /// `cudaLaunchCooperativeKernel`, which a grid sync needs.
  bool cooperative = false;
  std::uint32_t multiprocessors = 64;

  /// The virtual time at which the kernel starts.
  std::uint64_t start_ns = 0;
  /// The most warp instructions to run. A core runs about 10^8 of them a second.
  std::uint64_t budget = std::uint64_t{1} << 32;
  /// The most threads of the host to use. Nothing in the result depends on it.
  unsigned threads = 1;
  /// Use no AVX2, even where the processor has it.
  bool portable = false;
};

enum class Access : std::uint8_t { read, write, atomic };

/// The bytes of one allocation that got one kind of access. Bit `i % 64` of `words[i / 64]` stands
/// for the `bytes_per_bit` bytes at `base + i * bytes_per_bit`, all of which were accessed.
struct Touched {
  /// The allocation's address.
  std::uint64_t allocation = 0;
  Access access = Access::read;
  std::uint64_t base = 0;
  std::uint32_t bytes_per_bit = 1;
  std::vector<std::uint64_t> words;

  bool operator==(const Touched&) const = default;
};

/// Why a launch stopped early. Of several failures it is that of the first block.
struct Failure {
  enum class Kind {
    out_of_bounds,
    misaligned,
    /// A failed `assert`. The message is the line that CUDA prints.
    assertion,
    /// `__trap`, or anything else that a GPU aborts a kernel for.
    trap,
    stack_overflow,
    /// No thread can ever make progress.
    stuck,
    /// The engine lacks something. The message is its name.
    unsupported,
    over_budget,
  };

  Kind kind = Kind::trap;
  /// Without the place or the thread: "writes 4 bytes of global memory, 0 bytes past the end of an
  /// allocation of 4000 bytes".
  std::string message;
  /// The program's own line, not that of a toolkit header inlined there. Empty without `-lineinfo`.
  std::string file;
  std::uint32_t line = 0;
  Dim3 block = {};
  Dim3 thread = {};

  /// Of the bad access. If stuck, the global address that the thread keeps reading, or 0.
  std::uint64_t address = 0;
  std::uint32_t size = 0;
  Access access = Access::read;
  bool in_shared_memory = false;
  /// The one that holds `address` or is nearest to it, if that is in global memory.
  std::optional<Allocation> allocation;
  /// If over budget, the warp instructions that the whole grid would take, at least.
  std::uint64_t instructions_needed = 0;
};

/// After a failure the footprint and the counters are empty, and what memory holds is undefined.
struct Result {
  std::optional<Failure> failure;
  /// Ordered by allocation, then by access.
  std::vector<Touched> footprint;
  Counters counters;
  /// Warp instructions, as the budget counts them.
  std::uint64_t instructions = 0;
};

/// Runs the kernel to its end.
Result launch(const Module& module, const Kernel& kernel, const Launch& launch, Host& host);

}  // namespace overlab::ptx
