// The rules are those of "API synchronization behavior" and "Stream synchronization behavior" in
// the CUDA Runtime API's reference, less what a GPU was seen not to keep of them.
#include "sim/oracle/oracle.h"

#include <numeric>

namespace overlab::oracle {
namespace {

using enum Verb;

bool is_operation(const Step& step) { return step.verb < host_write; }
bool is_copy(const Step& step) { return step.verb == copy || step.verb == copy_async; }

bool is_pageable_upload(const Step& step) {
  return is_copy(step) && step.from.kind() == Kind::pageable && step.to.kind() == Kind::device;
}

/// Whether the null stream waits for this stream, and it for the null stream.
bool is_blocking(int stream) { return streams[stream] != Lane::non_blocking; }

bool meet(const Cells& one, const Cells& other) {
  for (int cell = one.first; cell < one.first + one.count; ++cell) {
    if (one.buffer == other.buffer && other.first <= cell && cell < other.first + other.count) {
      return true;
    }
  }
  return false;
}

}  // namespace

Oracle::Oracle(const Program& program, Rules rules)
    : program_(program),
      observed_(rules == Rules::promised_and_observed),
      before_(3 * program.steps.size()) {
  for (int second = 0; second < std::ssize(program.steps); ++second) {
    if (second > 0) link(leave(second - 1), enter(second));
    link(enter(second), work(second));
    link(enter(second), leave(second));
    for (int first = 0; first < second; ++first) {
      if (holds_work_back(first, second)) link(work(first), work(second));
      if (holds_host_back(first, second)) link(work(first), leave(second));
    }
    if (host_awaits_own_work(program.steps[second])) link(work(second), leave(second));
  }
}

void Oracle::link(int earlier, int later) {
  before_[later] |= before_[earlier];
  before_[later].set(earlier);
}

bool Oracle::holds_work_back(int first, int second) const {
  const Step& one = program_.steps[first];
  const Step& other = program_.steps[second];
  if (!is_queued(first) || !is_queued(second)) return false;
  if (other.verb == wait && latest_record(second) == first) return true;
  return one.stream == other.stream || (one.stream == 0 && is_blocking(other.stream)) ||
         (other.stream == 0 && is_blocking(one.stream));
}

bool Oracle::holds_host_back(int first, int second) const {
  const Step& one = program_.steps[first];
  const Step& other = program_.steps[second];
  if (!is_queued(first)) return false;
  const bool in_stream =
      one.stream == other.stream || (other.stream == 0 && is_blocking(one.stream));
  switch (other.verb) {
    case sync_device:
      return true;
    case free:
      return observed_;
    case sync_stream:
    case poll_stream:
      if (observed_ || other.stream == 0 || !is_blocking(other.stream)) return in_stream;
      return is_own_work(first, second);
    case sync_event:
    case poll_event:
      return latest_record(second) == first;
    case copy:  // "a stream sync is performed before the copy is initiated"
      return is_pageable_upload(other) && in_stream;
    default:
      return false;
  }
}

bool Oracle::host_awaits_own_work(const Step& step) const {
  if (step.verb == host_write) return true;
  if (step.verb == fill) return step.to.kind() == Kind::pinned;
  if (!is_copy(step)) return false;
  const bool from_device = step.from.kind() == Kind::device;
  const bool to_device = step.to.kind() == Kind::device;
  if (from_device == to_device) return !from_device;
  if (is_pageable_upload(step)) {
    const bool large = step.from.count * program_.cell_words * sizeof(unsigned) > 2 << 20;
    return observed_ && (step.verb == copy || large);
  }
  return step.verb == copy || (observed_ && step.to.kind() == Kind::pageable);
}

int Oracle::latest_record(int user) const {
  for (int index = user - 1; index >= 0; --index) {
    const Step& step = program_.steps[index];
    if (step.verb == record && step.event == program_.steps[user].event) return index;
  }
  return -1;
}

bool Oracle::is_queued(int index) const {
  const Step& step = program_.steps[index];
  return is_operation(step) || step.verb == record ||
         (step.verb == wait && latest_record(index) >= 0);
}

bool Oracle::is_own_work(int first, int second) const {
  for (int index = first; index < second; ++index) {
    const Step& step = program_.steps[index];
    if (step.stream != program_.steps[second].stream) continue;
    if (index == first && is_operation(step)) return true;
    if (step.verb == wait && latest_record(index) == first) return true;
  }
  return false;
}

bool Oracle::may_read_early() const {
  for (int second = 1; second < std::ssize(program_.steps); ++second) {
    const Step& upload = program_.steps[second];
    if (upload.verb != copy_async || upload.from.kind() != Kind::pinned ||
        upload.to.kind() != Kind::device || program_.cell_words != small_cell) {
      continue;
    }
    for (int writer = 0; writer < second; ++writer) {
      if (!meet(program_.steps[writer].to, upload.from)) continue;
      bool safe = done_on_return(writer, second - 1);
      for (int own = writer; own < second; ++own) {
        safe = safe || (is_own_work(own, second) && (own == writer || ordered(writer, own)));
      }
      if (!safe) return true;
    }
  }
  return false;
}

std::set<std::pair<int, int>> Oracle::races() const {
  std::set<std::pair<int, int>> found;
  for (int second = 0; second < std::ssize(program_.steps); ++second) {
    for (int first = 0; first < second; ++first) {
      const Step& one = program_.steps[first];
      const Step& other = program_.steps[second];
      // A pageable source has been read by the time that its call returns.
      const bool conflict = meet(one.to, other.to) || meet(one.to, other.from) ||
                            (meet(one.from, other.to) && !is_pageable_upload(one));
      if (conflict && !ordered(first, second)) found.emplace(first, second);
    }
  }
  return found;
}

Contents initial_contents(const Program& program) {
  Contents contents(buffer_count, std::vector<unsigned>(cells_per_buffer * program.cell_words));
  for (int buffer = 0; buffer < buffer_count; ++buffer) {
    std::iota(contents[buffer].begin(), contents[buffer].end(), (buffer + 1) * 1'000'000);
  }
  return contents;
}

Contents final_contents(const Program& program) {
  Contents contents = initial_contents(program);
  const int words = program.cell_words;
  for (const Step& step : program.steps) {
    if (step.verb == free) {
      contents[step.to.buffer].clear();
      continue;
    }
    for (int i = 0; i < step.to.count * words; ++i) {
      unsigned value = step.value * 0x01010101;
      if (step.from.count > 0) value = contents[step.from.buffer][step.from.first * words + i];
      if (step.verb == kernel) value = value * 3 + step.value;
      contents[step.to.buffer][step.to.first * words + i] = value;
    }
  }
  return contents;
}

}  // namespace overlab::oracle
