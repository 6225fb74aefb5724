#include <random>

#include "sim/oracle/oracle.h"

namespace overlab::oracle {
namespace {

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed), careful_(seed % 2 == 0) {}

  Program generate() && {
    if (below(24) == 0) program_.cell_words = large_cell;
    buffers_in_use_ = below(4) == 0 ? buffer_count : first_freeable;
    for (const std::size_t length = 8 + below(40); program_.steps.size() < length;) {
      const Step step = any_step();
      if (!is_valid(step)) continue;
      program_.steps.push_back(step);
      if (careful_ && !Oracle(program_).races().empty()) {
        program_.steps.pop_back();
      } else if (step.verb == Verb::free) {
        freed_[step.to.buffer] = true;
      }
    }
    return std::move(program_);
  }

 private:
  /// The standard's distributions differ between libraries; its engines do not.
  int below(int bound) { return static_cast<int>(random_() % bound); }

  Cells any_cells(int count) {
    return {below(buffers_in_use_), below(cells_per_buffer - count + 1), count};
  }

  Step any_step() {
    using enum Verb;
    constexpr std::pair<Verb, int> weights[] = {
        {kernel, 60},     {copy_async, 50}, {copy, 8},       {fill_async, 8},  {fill, 4},
        {host_write, 8},  {record, 16},     {wait, 16},      {sync_stream, 4}, {sync_event, 4},
        {sync_device, 1}, {poll_stream, 2}, {poll_event, 2}, {free, 17}};
    int ticket = below(200);
    const auto* chosen = weights;
    while ((ticket -= chosen->second) >= 0) ++chosen;

    Step step{chosen->first, below(stream_count), below(event_count)};
    const int count = 1 + below(4);
    if (step.verb <= copy) step.from = any_cells(count);
    if (step.verb <= host_write) step.to = any_cells(count);
    if (step.verb == free) step.to = any_cells(cells_per_buffer);
    if (step.verb == kernel && below(3) == 0) step.to = step.from;
    if (step.verb == copy || step.verb == fill) step.stream = 0;
    if (step.verb < host_write && below(2) == 0) step.delay_us = 50 + below(350);
    step.value = below(256);
    return step;
  }

  bool is_valid(const Step& step) const {
    if (step.to.count == 0) return true;
    if (freed_[step.to.buffer] || (step.from.count > 0 && freed_[step.from.buffer])) return false;
    const bool same_buffer = step.from.buffer == step.to.buffer;
    switch (step.verb) {
      case Verb::kernel:
        return step.from.kind() != Kind::pageable && step.to.kind() != Kind::pageable &&
               (!same_buffer || step.from.first == step.to.first);
      case Verb::copy_async:
      case Verb::copy:
        return !same_buffer;
      case Verb::host_write:
        return step.to.kind() != Kind::device;
      case Verb::free:
        return step.to.buffer >= first_freeable;
      default:
        return step.to.kind() != Kind::pageable;
    }
  }

  std::mt19937 random_;
  bool careful_;
  int buffers_in_use_ = 0;
  bool freed_[buffer_count] = {};
  Program program_;
};

std::string to_string(const char* role, const Cells& cells) {
  constexpr const char* kinds[] = {"device", "pinned", "pageable"};
  if (cells.count == 0) return "";
  return role + (kinds[static_cast<int>(cells.kind())] + std::to_string(cells.buffer)) + "[" +
         std::to_string(cells.first) + "," + std::to_string(cells.first + cells.count) + ")";
}

}  // namespace

Program generate(unsigned seed) { return Generator(seed).generate(); }

std::string to_string(const Program& program) {
  constexpr const char* verbs[] = {
      "kernel", "copy_async",  "copy",       "fill_async",  "fill",        "host_write", "record",
      "wait",   "sync_stream", "sync_event", "sync_device", "poll_stream", "poll_event", "free"};
  std::string text = "cells of " + std::to_string(program.cell_words) + " words\n";
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    text += std::to_string(index) + ": " + verbs[static_cast<int>(step.verb)] + " stream " +
            std::to_string(step.stream) + " event " + std::to_string(step.event) +
            to_string(" from ", step.from) + to_string(" to ", step.to) + "\n";
  }
  return text;
}

}  // namespace overlab::oracle
