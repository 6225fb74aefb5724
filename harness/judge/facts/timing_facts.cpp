// Facts about timing kernels with events.
//
// Noise can put any distance between an event and the kernel next to it, so a reported time is not
// compared with the kernel's length alone. The trace bounds it on both sides, whatever the noise:
// the two events enclose the kernel, and lie between whatever came before them and after them.
#include <fmt/core.h>

#include <optional>

#include "judge/facts/definition.h"
#include "judge/rules/rules.h"
#include "judge/timeline.h"

namespace overlab::analysis {
namespace {

/// Events and the trace have different clocks, and kernels this short are all overhead.
constexpr double slack_ms = 0.03;

/// Two event records with nothing between them but launches of one kernel.
struct Bracket {
  Id read = none;   ///< the call that asks for their elapsed time
  Id start = none;  ///< nodes, as are the rest
  Id stop = none;
  std::vector<Id> launches;
};

bool reads_time(const Trace& trace, const Call& call) {
  return call.outcome != Outcome::failed &&
         trace.name(call.name).find("EventElapsedTime") != std::string_view::npos;
}

class Brackets {
 public:
  Brackets(const Question& q, const Window& window) : q_(q), window_(window) {
    for (Id node = 0; node < window.size(); ++node) {
      const Operation* operation = window.operation_of(node);
      if (operation != nullptr && operation->stream != none) work_.push_back(node);
    }
  }

  std::vector<Bracket> find() const {
    std::vector<Bracket> found;
    std::vector<Id> records;
    std::map<Id, std::size_t> latest;  // by event, in `records`
    for (Id node = 0; node < window_.size(); ++node) {
      const model::Node& info = window_.graph.nodes[node];
      const Call& call = window_.call_of(node);
      if (info.kind == model::NodeKind::marker && call.kind == CallKind::event_record) {
        latest[call.event] = records.size();
        records.push_back(node);
      } else if (info.kind == model::NodeKind::issue && reads_time(window_.trace, call) &&
                 latest.contains(call.event)) {
        auto bracket = ending_at(std::span(records).first(latest[call.event] + 1), info.call);
        if (bracket) found.push_back(*std::move(bracket));
      }
    }
    return found;
  }

  /// The least and the most that the events can have measured, in milliseconds for each element.
  std::optional<std::pair<double, double>> bounds(const Bracket& bracket) const {
    const Trace& trace = window_.trace;
    const Id wait = window_.observed_order.learnt_by(bracket.stop);
    Nanos earliest = window_.call_of(bracket.start).start;
    Nanos latest = trace.calls[wait != none ? wait : bracket.read].end;
    for (const Id node : work_) {
      const Operation& operation = *window_.operation_of(node);
      if (!operation.timed) return std::nullopt;
      if (ordered(node, bracket.start)) earliest = std::max(earliest, operation.end);
      if (ordered(bracket.stop, node)) latest = std::min(latest, operation.start);
    }
    std::vector<std::pair<Nanos, Nanos>> intervals;
    double elements = 0;
    for (const Id node : bracket.launches) {
      const Operation& launch = *window_.operation_of(node);
      intervals.emplace_back(launch.start, launch.end);
      elements += static_cast<double>(launch.amount);
    }
    const Nanos busy = busy_time(std::move(intervals));
    return std::pair(to_ms(busy) / elements, to_ms(std::max(busy, latest - earliest)) / elements);
  }

 private:
  bool ordered(Id first, Id second) const { return window_.precedence.ordered(first, second); }

  bool is_the_kernel(Id node) const {
    const Operation& operation = *window_.operation_of(node);
    return q_.names(operation) && (operation.amount > 0 || !operation.is_declared());
  }

  /// The trace names only the later of a read's two events, so the nearest record that fits is
  /// taken for the other. A solution that used an earlier one reports too long a time.
  std::optional<Bracket> ending_at(std::span<const Id> records, Id read) const {
    Bracket bracket{.read = read, .stop = records.back()};
    for (std::size_t i = records.size() - 1; i-- > 0;) {
      bracket.start = records[i];
      if (!ordered(bracket.start, bracket.stop)) continue;
      bracket.launches.clear();
      for (const Id node : work_) {
        if (!ordered(node, bracket.stop) || ordered(node, bracket.start)) continue;
        if (!is_the_kernel(node)) return std::nullopt;
        bracket.launches.push_back(node);
      }
      const auto enclosed = [&](Id node) { return ordered(bracket.start, node); };
      if (bracket.launches.empty() || !std::ranges::all_of(bracket.launches, enclosed)) continue;
      return has_rival(bracket) ? std::nullopt : std::optional(bracket);
    }
    return std::nullopt;
  }

  /// Whether another kernel may take the device between the two events.
  bool has_rival(const Bracket& bracket) const {
    return std::ranges::any_of(work_, [&](Id node) {
      return window_.operation_of(node)->kind == OperationKind::kernel &&
             !ordered(node, bracket.stop) && !ordered(bracket.launches.back(), node);
    });
  }

  const Question& q_;
  const Window& window_;
  std::vector<Id> work_;
};

Fact timed_launches(const Question& q) {
  Fact fact =
      count_work(q, [&](const Operation& work) { return q.trace.name(work.name) == q.argument; });
  fact.value = 0;
  for (const Bracket& bracket : Brackets(q, q.scope.window).find()) {
    fact.value += static_cast<double>(bracket.launches.size());
  }
  return fact;
}

/// A read may come in time by luck, but not in a delayed round. Asking until it answers is fine.
Fact early_time_reads(const Question& q) {
  Fact most;
  for (const Scope* round : q.scopes_of(q.scope.phase.job)) {
    Fact fact;
    for (const Id id :
         unanswered_time_reads(q.trace, round->phase.first_call, round->phase.end_call)) {
      tally(fact, q.trace.calls[id].site);
    }
    if (fact.value > most.value) most = fact;
  }
  return most;
}

/// A round's report over the nearest time that its trace allows. Nothing if it allows any.
std::optional<Fact> compare_report(const Question& q, const Scope& round) {
  const std::string_view kernel = q.argument;
  const Phase& phase = round.phase;
  double elements = 0;
  for (const PlanStep& step : round.job.plan) {
    if (step.name == kernel) elements += static_cast<double>(step.amount);
  }
  const Brackets brackets(q, round.window);
  double least = std::numeric_limits<double>::max();
  double most = 0;
  Id site = none;
  for (const Bracket& bracket : brackets.find()) {
    const auto bounds = brackets.bounds(bracket);
    if (!bounds) continue;
    least = std::min(least, bounds->first * elements);
    most = std::max(most, bounds->second * elements);
    site = q.trace.calls[bracket.read].site;
  }
  if (!(most > 0)) return std::nullopt;
  const auto report = phase.reports.find(std::string(kernel));
  if (report == phase.reports.end()) {
    return Fact{.message = fmt::format("a run reports no time for {}", kernel)};
  }
  const double time = report->second;
  if (least - slack_ms <= time && time <= most + slack_ms) return Fact{1, site};
  const double shown = std::clamp(time, std::min(least, most), most);
  return Fact{time / shown, site,
              fmt::format("It reports {:.3g} ms, and the trace shows {:.3g} ms ({}).", time, shown,
                          round.job.label)};
}

/// Of each job its best round, and of those the worst.
Fact reported_time(const Question& q) {
  const auto error = [](const Fact& ratio) {
    return ratio.value > 1 ? 1 - 1 / ratio.value : 1 - ratio.value;
  };
  Fact worst{1};
  for (Id job = 0; job < q.inquiry.run.jobs.size(); ++job) {
    std::optional<Fact> best;
    for (const Scope* round : q.scopes_of(job)) {
      const std::optional<Fact> ratio = compare_report(q, *round);
      if (ratio && (!best || error(*ratio) < error(*best))) best = ratio;
    }
    if (best && error(*best) > error(worst)) worst = *best;
  }
  return worst;
}

}  // namespace

std::vector<Definition> timing_facts() {
  return {
      {{"timed_launches", "launches of this kernel alone between two events whose time is read",
        "KERNEL"},
       timed_launches},
      {{"early_time_reads", "elapsed times that are asked for too soon, and not again"},
       early_time_reads},
      {{"reported_time",
        "the milliseconds reported under this kernel's name, over those in the trace; 1 if equal",
        "KERNEL"},
       reported_time},
  };
}

}  // namespace overlab::analysis
