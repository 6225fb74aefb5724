#pragma once

#include <chrono>
#include <cstdint>

namespace overlab::sandbox {

constexpr std::uint64_t mebibyte = 1 << 20;

/// What a program and all that it starts may use together. Zero means no limit. They are enforced
/// by watching, with or without isolation: rlimits count the address space that CUDA only
/// reserves, count the user's other processes, and do not bind root.
struct Limits {
  std::chrono::milliseconds time{0};  ///< on the wall clock
  std::uint64_t memory = 0;           ///< resident bytes, not counting mapped files
  std::uint64_t tasks = 0;            ///< processes and threads
  std::uint64_t output = 0;           ///< bytes written to captured streams
  std::uint64_t disk = 0;  ///< bytes in an isolated program's writable folders and $TMPDIR
  std::uint64_t output_kept = mebibyte;  ///< the start of each stream that is kept; never unlimited

  /// Ample for any honest compile or solution, and small enough for one to run on every core.
  static constexpr Limits for_student_code(std::chrono::milliseconds time) {
    return {.time = time,
            .memory = 4096 * mebibyte,
            .tasks = 1024,
            .output = 64 * mebibyte,
            .disk = 512 * mebibyte,
            .output_kept = mebibyte / 16};
  }
};

enum class Ending : std::uint8_t {
  exited,
  signalled,
  stopped,  ///< by its owner
  time_limit,
  memory_limit,
  task_limit,
  output_limit,
  disk_limit,
};

}  // namespace overlab::sandbox
