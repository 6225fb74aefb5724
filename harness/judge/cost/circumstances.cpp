#include "judge/cost/circumstances.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "judge/cost/call_context.h"
#include "judge/phases/stretch.h"

namespace overlab::analysis {
namespace {

using model::Cause;

bool has_operation(const Scope& scope, auto holds) {
  return std::ranges::any_of(scope.window.graph.nodes, [&](const model::Node& node) {
    return node.operation != none && scope.has_call(node.call) &&
           holds(scope.trace.operations[node.operation]);
  });
}

std::uint64_t first_address(const Operation& operation) {
  return operation.accesses.empty() ? 0 : operation.accesses.front().address;
}

/// The user cannot change a library's own calls, but a buffer that it is asked to copy is theirs,
/// and so is all that PyTorch is asked to do.
bool is_a_librarys_own(const Trace& trace, const CandidateLine& line) {
  if (line.site == none) return false;
  const std::string& library = trace.sites[line.site].library;
  return !library.empty() && library != "PyTorch" && !contains(library, "etVector") &&
         !contains(library, "etMatrix");
}

/// What the calls themselves say of each line.
class LineJudge {
 public:
  explicit LineJudge(const Scope& scope) : scope_(scope), context_(scope) {}

  Circumstances judge(const CandidateLine& line) const {
    const auto any_call = [&](auto holds) { return std::ranges::any_of(line.calls, holds); };
    const auto amid_work = [&](Id call) { return !context_.is_routine(call); };
    const auto stalls = [&](Id call) {
      return amid_work(call) && context_.stalls_other_streams(call, line.cause);
    };
    const bool pageable = line.cause == Cause::pageable_wait;
    const bool repeats = line.calls.size() > 1;
    const bool in_library = is_a_librarys_own(trace_, line);
    const bool delivers = any_call([&](Id call) { return context_.of(call).delivers; });
    const bool refills = any_call([&](Id call) { return context_.of(call).frees_source; });
    const bool times = trace_.calls[line.calls.front()].kind == CallKind::event_record &&
                       context_.of(line.calls.front()).beside_timer;
    const bool same_work = repeats && follows_same_work(line);
    const bool between_steps = repeats && stops_host(line) &&
                               (has_one_stream_ || joins_streams(line)) &&
                               holds_between_steps(line, within_flow);
    const bool splits_streams =
        line.cause == Cause::barrier && repeats &&
        any_call([&](Id call) { return context_.of(call).held_by_barrier; }) &&
        any_call([&](Id call) { return context_.of(call).holds_barrier; });
    const Circumstances::Excuse excuse = excuse_for(line);
    const bool own_copy = pageable && !in_library && excuse != Circumstances::Excuse::step;
    return {.excuse = excuse,
            .routine = !pageable && !any_call(amid_work),
            .may_be_needed =
                !trace_.has_addresses || !repeats || delivers || refills || in_library || times,
            .hidden_wait = own_copy || splits_streams || any_call(stalls),
            .frees_often = repeats && trace_.calls[line.calls.front()].kind == CallKind::release,
            .reuses_buffer = repeats && (refills || line.frees_slot),
            .between_pieces = repeats && in_pieces_ && stops_host(line),
            .same_work = (same_work || between_steps) && !in_pieces_,
            .in_library = in_library,
            .surely_needless = (known_bytes_ || in_pieces_) && !same_work && !has_host_functions_,
            .is_guess = !known_bytes_ && !has_host_functions_ && !trace_.exact,
            .held = time_held(line)};
  }

 private:
  static bool stops_host(const CandidateLine& line) {
    return line.cause == Cause::wait || line.cause == Cause::implicit_wait ||
           line.cause == Cause::pageable_wait;
  }

  static bool within_flow(const CallContext::Facts& call) { return call.within_flow; }

  /// Work goes to several streams from one of its calls to the next.
  bool joins_streams(const CandidateLine& line) const {
    std::set<Id> streams;
    for (Id id = line.calls[0]; id < line.calls[1]; ++id) {
      if (trace_.calls[id].operation_count > 0) streams.insert(trace_.calls[id].stream);
    }
    return streams.size() > 1;
  }

  /// Nothing builds on a loop's last step, though its results may yet be fetched.
  bool holds_between_steps(const CandidateLine& line, auto holds) const {
    return std::ranges::all_of(line.calls, [&](Id call) {
      const bool is_last = context_.is_last(call) || call == line.calls.back();
      return holds(context_.of(call)) || (is_last && call != line.calls.front());
    });
  }

  /// One stream's arrays go up again after results came down, and they are no pieces of a job.
  bool makes_round_trips() const {
    if (!has_one_stream_ || stops_between_pieces_ || !trace_.has_addresses) return false;
    const auto is_queued_copy = [&](const Operation& one) {
      return is_transfer(one.kind) && trace_.calls[one.call].kind != CallKind::blocking_copy;
    };
    if (in_pieces_ && has_operation(scope_, is_queued_copy)) return false;
    Id delivery = scope_.phase.first_call;
    while (delivery < scope_.phase.end_call && !context_.of(delivery).delivers) ++delivery;
    return has_operation(scope_, [&](const Operation& one) {
      return one.kind == OperationKind::upload && one.amount >= least_data && one.call > delivery;
    });
  }

  Circumstances::Excuse excuse_for(const CandidateLine& line) const {
    using Excuse = Circumstances::Excuse;
    const auto every_call = [&](auto holds) {
      return std::ranges::all_of(line.calls, [&](Id call) {
        return holds(context_.of(call)) || (context_.is_last(call) && call != line.calls.front());
      });
    };
    const bool once = line.calls.size() == 1;
    const bool records = trace_.calls[line.calls.front()].kind == CallKind::event_record;
    const bool may_time = line.cause == Cause::barrier
                              ? records && once
                              : stops_host(line) && line.cause != Cause::pageable_wait &&
                                    (once || !stops_between_pieces_);
    if (may_time && every_call([](const auto& call) { return call.beside_timer; }))
      return Excuse::timing;
    if (line.cause == Cause::wait && once && !context_.of(line.calls.front()).real_work)
      return Excuse::warm_up;
    if (!stops_host(line) || stops_between_pieces_) return Excuse::none;
    const auto ends_step = [](const auto& call) { return call.delivers && call.within_flow; };
    const bool in_round_trip = makes_round_trips_ && !once && line.cause != Cause::pageable_wait &&
                               trace_.calls[line.calls.front()].kind != CallKind::release;
    return in_round_trip || holds_between_steps(line, ends_step) ? Excuse::step : Excuse::none;
  }

  bool follows_same_work(const CandidateLine& line) const {
    const Id first = context_.of(line.calls.front()).last_operation;
    if (first == none || !trace_.has_addresses) return false;
    return std::ranges::all_of(line.calls, [&](Id call) {
      const Operation& one = trace_.operations[first];
      const Operation& other = trace_.operations[context_.of(call).last_operation];
      return one.site == other.site && one.stream == other.stream && !one.accesses.empty() &&
             first_address(one) == first_address(other);
    });
  }

  /// The host stages a pageable copy itself. Behind the last call it has nothing else to submit.
  Nanos time_held(const CandidateLine& line) const {
    if (!stops_host(line) && line.cause != Cause::lazy_load) return 0;
    Nanos held = 0;
    for (const Id id : line.calls) {
      const Call& call = trace_.calls[id];
      Nanos staging = 0;
      for (Id index = 0; index < call.operation_count; ++index) {
        const Operation& copy = trace_.operations[call.first_operation + index];
        if (is_transfer(copy.kind) && copy.host_memory == Memory::pageable)
          staging += duration_of(copy);
      }
      const bool holds_work = !context_.is_last(id) || line.cause == Cause::lazy_load;
      held += std::max(staging, holds_work ? call.end - call.start : 0);
    }
    return held;
  }

  const Scope& scope_;
  const Trace& trace_ = scope_.trace;
  const CallContext context_;
  const bool known_bytes_ = has_known_bytes(scope_);
  const bool in_pieces_ = is_in_pieces(scope_);
  const bool stops_between_pieces_ =
      in_pieces_ && scope_.part != nullptr && scope_.part->stops_between_pieces;
  const bool has_one_stream_ = scope_.part != nullptr && scope_.part->streams == 1;
  const bool makes_round_trips_ = makes_round_trips();
  /// What they touch is not seen, and any stream may be there to keep them in order.
  const bool has_host_functions_ = has_operation(scope_, [](const Operation& operation) {
    return operation.kind == OperationKind::host_function;
  });
};

}  // namespace

bool has_known_bytes(const Scope& scope) {
  const Trace& trace = scope.trace;
  const auto hides_bytes = [&](const Operation& operation) {
    if (operation.kind == OperationKind::kernel || operation.kind == OperationKind::host_function) {
      return !operation.is_declared() && operation.provenance != Provenance::measured;
    }
    // A GPU does not show what kernels read from constant memory or from arrays.
    const std::string_view call = trace.name(trace.calls[operation.call].name);
    return trace.measured() && (contains(call, "ToSymbol") || contains(call, "Array"));
  };
  return trace.has_addresses && !has_operation(scope, hides_bytes);
}

bool is_in_pieces(const Scope& scope) {
  if (scope.part != nullptr && scope.part->stops_between_pieces) return scope.trace.has_addresses;
  std::map<Step, std::uint64_t> first_piece;
  return has_operation(scope, [&](const Operation& copy) {
    if (!is_transfer(copy.kind) || copy.amount < least_data || copy.accesses.empty()) return false;
    const std::uint64_t piece =
        (copy.kind == OperationKind::upload ? copy.accesses.front() : copy.accesses.back()).address;
    return first_piece.try_emplace(step_of(copy), piece).first->second != piece;
  });
}

std::vector<Circumstances> circumstances_of(const Scope& scope, const CandidateLines& candidates) {
  std::vector<Circumstances> all;
  if (!scope.policy.has_plan) {
    const LineJudge judge(scope);
    for (const CandidateLine& line : candidates.list) all.push_back(judge.judge(line));
    return all;
  }
  for (const CandidateLine& line : candidates.list) {
    all.push_back({.hidden_wait = line.cause == Cause::implicit_wait && line.awaits_earlier_work,
                   .surely_needless = true});
  }
  for (Id node = 0; node < scope.window.size(); ++node) {
    const Id pageable = candidates.slowed[node];
    if (pageable != none && scope.counts[node]) all[pageable].hidden_wait = true;
  }
  return all;
}

}  // namespace overlab::analysis
