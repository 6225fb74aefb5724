#pragma once

#include <string>
#include <vector>

/// Stream programs as plain data.
namespace overlab::oracle {

enum class Kind { device, pinned, pageable };

/// Every program has these buffers. The last two are made for it, and it may free them.
inline constexpr Kind buffers[] = {Kind::device,   Kind::device, Kind::pinned, Kind::pinned,
                                   Kind::pageable, Kind::device, Kind::pinned};
inline constexpr int buffer_count = std::size(buffers);
inline constexpr int first_freeable = 5;
inline constexpr int cells_per_buffer = 6;
/// Words in a cell. Four large cells are more than CUDA stages without waiting.
inline constexpr int small_cell = 16;
inline constexpr int large_cell = 132'000;

enum class Lane { null, per_thread, blocking, non_blocking };

/// And these streams.
inline constexpr Lane streams[] = {Lane::null,     Lane::per_thread,   Lane::blocking,
                                   Lane::blocking, Lane::non_blocking, Lane::non_blocking};
inline constexpr int stream_count = std::size(streams);
inline constexpr int event_count = 3;

enum class Verb {
  kernel,  ///< to = from * 3 + value
  copy_async,
  copy,
  fill_async,  ///< sets every byte of `to` to `value`
  fill,
  host_write,  ///< the same, by the host itself
  record,
  wait,
  sync_stream,
  sync_event,
  sync_device,
  poll_stream,  ///< queries until the answer is yes
  poll_event,
  free,  ///< of the whole of `to`'s buffer
};

struct Cells {
  int buffer = 0;
  int first = 0;
  int count = 0;  ///< 0 when the step has no such side

  Kind kind() const { return buffers[buffer]; }
};

struct Step {
  Verb verb = Verb::sync_device;
  int stream = 0;  ///< `copy` and `fill` are always on stream 0
  int event = 0;
  Cells from;
  Cells to;
  unsigned value = 0;
  int delay_us = 0;  ///< the stream is held back this long first
};

struct Program {
  int cell_words = small_cell;
  std::vector<Step> steps;
};

/// The same program for a seed on every machine. Even seeds give programs with no race, which
/// therefore lean on every rule that can order two steps.
Program generate(unsigned seed);

/// One step a line, for a failure's message.
std::string to_string(const Program& program);

}  // namespace overlab::oracle
