#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace overlab::inject {

/// What a traced process still has to write into its journal. Both run on a thread of their own.
struct LastWords {
  /// Called four times a second until the end.
  std::function<void()> meanwhile;
  /// Called once, at exit or on a fatal signal. `crash` is the stack of a thread that crashed.
  std::function<void(std::span<const std::uintptr_t> crash)> at_end;
};

/// Starts that thread, and catches the fatal signals that the program leaves alone. Call it once.
void prepare_last_words(LastWords words);

}  // namespace overlab::inject
