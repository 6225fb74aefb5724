#include "capture/record/rows.h"

#include <algorithm>
#include <limits>

#include "capture/record/stack.h"

namespace overlab::record {
namespace {

/// Each turn of a loop searches its rows, so it cannot be let grow without end.
constexpr std::size_t longest_loop = 256;

bool is_idle(const Call& call) {
  if (call.outcome == Outcome::failed || call.captured) return false;
  return call.kind == CallKind::stream_query || call.kind == CallKind::event_query ||
         call.kind == CallKind::sleep || call.kind == CallKind::other;
}

bool asks_the_same(const Call& a, const Call& b) {
  return a.site == b.site && a.name == b.name && a.stream == b.stream && a.event == b.event &&
         a.other_event == b.other_event;
}

}  // namespace

Id Rows::name(std::string_view text) {
  if (const auto found = names_.find(text); found != names_.end()) return found->second;
  trace_.names.emplace_back(text);
  return names_[std::string(text)] = static_cast<Id>(trace_.names.size() - 1);
}

Id Rows::site(std::span<const std::uintptr_t> stack) {
  const std::string_view key(reinterpret_cast<const char*>(stack.data()), stack.size_bytes());
  if (const auto found = sites_.find(key); found != sites_.end()) return found->second;
  trace_.sites.push_back(site_of(stack));
  return sites_[std::string(key)] = static_cast<Id>(trace_.sites.size() - 1);
}

void Rows::add_limit(std::string_view sentence) {
  if (std::find(trace_.limits.begin(), trace_.limits.end(), sentence) == trace_.limits.end()) {
    trace_.limits.emplace_back(sentence);
  }
}

Id Rows::begin(Call call) {
  // Until it returns it has ordered nothing, and the program may die inside it.
  call.kind = CallKind::other;
  const Id row = place(call);
  changed(row, none);
  return row;
}

bool Rows::may_fold(const Polling& polling, const Call& call) const {
  return polling.unanswered && is_idle(call) &&
         std::any_of(polling.rows.begin(), polling.rows.end(),
                     [&](Id row) { return asks_the_same(trace_.calls[row], call); });
}

Id Rows::finish(Id row, Call call, std::vector<Operation> operations, Polling& polling) {
  if (row == none && is_idle(call)) {
    if (const Id earlier = fold(call, polling); earlier != none) return earlier;
  }
  if (row == none || row < settled_) row = place(call);
  call.start = trace_.calls[row].start;
  call.end = std::max(call.start, call.end);

  if (!is_idle(call) || polling.rows.size() == longest_loop) end_polling(polling);
  const bool unanswered = call.outcome == Outcome::not_ready;
  if (is_idle(call) && (unanswered || polling.unanswered || call.kind == CallKind::sleep)) {
    // An answer from before another thread's submission says less than one from after it.
    if (polling.submissions != submissions_) {
      std::erase_if(polling.rows, [&](Id earlier) {
        const Call& old = trace_.calls[earlier];
        return old.outcome == Outcome::ok && (old.stream != none || old.event != none);
      });
    }
    polling.rows.push_back(row);
    polling.unanswered |= unanswered;
    polling.submissions = submissions_;
  }
  write(row, call, std::move(operations));
  if (on_written) on_written(row);
  return row;
}

Id Rows::fold(const Call& call, Polling& polling) {
  const bool is_answer = call.outcome == Outcome::ok && (call.stream != none || call.event != none);
  if (is_answer && polling.submissions != submissions_) return none;
  for (const Id row : polling.rows) {
    Call& earlier = trace_.calls[row];
    if (!asks_the_same(earlier, call) || earlier.outcome != call.outcome ||
        earlier.device != call.device) {
      continue;
    }
    if (earlier.repeats < std::numeric_limits<std::uint32_t>::max()) ++earlier.repeats;
    if (call.outcome == Outcome::not_ready || call.kind == CallKind::sleep) {
      earlier.end = std::max(earlier.end, call.end);
    }
    return row;
  }
  return none;
}

Id Rows::add(const Call& call, std::vector<Operation> operations) {
  Polling no_loop;
  return finish(none, call, std::move(operations), no_loop);
}

Id Rows::place(Call& call) {
  call.end = std::max(call.start, call.end);
  trace_.calls.push_back(call);
  return static_cast<Id>(trace_.calls.size() - 1);
}

void Rows::write(Id row, Call call, std::vector<Operation> operations) {
  const bool records = call.kind == CallKind::event_record || call.kind == CallKind::device_record;
  if (records || !operations.empty()) ++submissions_;
  if (trace_.calls.size() != row + 1) call.returned_before = static_cast<Id>(trace_.calls.size());
  call.first_operation = static_cast<Id>(trace_.operations.size());
  call.operation_count = static_cast<Id>(operations.size());
  for (Operation& operation : operations) {
    operation.call = row;
    for (Id& earlier : operation.after) earlier += call.first_operation;
    trace_.operations.push_back(std::move(operation));
  }
  trace_.calls[row] = call;
  changed(row, none);
}

void Rows::returned(Id row, Nanos time) {
  if (row == none || row < settled_) return;
  Call& call = trace_.calls[row];
  call.end = std::max(call.end, time);
  if (call.repeats == 1 && trace_.calls.size() != row + 1) {
    call.returned_before = static_cast<Id>(trace_.calls.size());
  }
  changed(row, none);
}

void Rows::end_polling(Polling& polling) {
  for (const Id row : polling.rows) {
    if (trace_.calls[row].repeats > 1) changed(row, none);
  }
  polling.rows.clear();
  polling.unanswered = false;
}

Id Rows::settle() { return settled_ = static_cast<Id>(trace_.calls.size()); }

void Rows::changed(Id call, Id operation) const {
  if (options_.changed) options_.changed(trace_, call, operation);
}

bool Rows::newly_flooded() {
  if (flooded_ || options_.most_calls == 0) return false;
  flooded_ = std::max(trace_.calls.size(), trace_.operations.size()) >= options_.most_calls;
  return flooded_;
}

}  // namespace overlab::record
