#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace overlab::inject {

struct Crash {
  /// From the instruction that the signal struck; empty if the process did not crash.
  std::span<const std::uintptr_t> stack;
  std::uint64_t address = 0;  ///< of a bad access
};

/// What a traced process still has to write into its journal. Both run on a thread of their own.
struct LastWords {
  /// Called four times a second until the end.
  std::function<void()> meanwhile;
  /// Called once, at exit or on a fatal signal.
  std::function<void(const Crash&)> at_end;
};

/// Starts that thread, and catches the fatal signals that the program leaves alone. Call it once.
void prepare_last_words(LastWords words);

}  // namespace overlab::inject
