// Random programs, on whichever device this is linked against. OVERLAB_RANDOM_PROGRAMS sets how
// many.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <map>

#include "judge/order/window.h"
#include "judge/rules/rules.h"
#include "sim/oracle/player.h"

namespace overlab::oracle {
namespace {

using analysis::Window;
using model::NodeKind;

/// How far timestamps may disagree: two of the device's, and one of its against one of the host's.
constexpr Nanos device_slack = 2 * microsecond;
constexpr Nanos host_slack = 20 * microsecond;

/// One program's run, its oracle and its analysis.
class Comparison {
 public:
  Comparison(const Program& program, const Played& played, const Trace& trace)
      : program_(program),
        played_(played),
        scope_(trace, Policy::for_program(), job_,
               {.first_call = played.first_call,
                .end_call = played.last_calls.back() + 1,
                .end = std::numeric_limits<Nanos>::max()}) {}

  /// The first thing on which the order graph and the oracle differ.
  std::string compare_order(Oracle::Rules rules) const {
    const Oracle oracle(program_, rules);
    const bool promised = rules == Oracle::Rules::promised;
    const analysis::Knowledge& knowledge =
        promised ? window_.guaranteed_order : window_.observed_order;
    for (Id first = 0; first < window_.size(); ++first) {
      if (window_.operation_of(first) == nullptr) continue;
      const std::vector<bool> follows = followers_of(first, promised);
      for (Id second = first + 1; second < window_.size(); ++second) {
        if (window_.operation_of(second) == nullptr) continue;
        const bool ordered = oracle.ordered(step_of(first), step_of(second));
        if (follows[second] != ordered) return name("the graph's order", first, second);
        if (promised && window_.precedence.ordered(first, second) != ordered) {
          return name("precedence", first, second);
        }
      }
      for (int step = step_of(first); step < std::ssize(program_.steps); ++step) {
        if (knowledge.known_before(first, played_.last_calls[step] + 1) !=
            oracle.done_on_return(step_of(first), step)) {
          return name("what the host knows", first, first) + " at step " + std::to_string(step);
        }
      }
    }
    return "";
  }

  std::set<std::pair<int, int>> races() const {
    std::set<std::pair<int, int>> found;
    for (const analysis::Need& need : window_.needs) {
      if (!need.met) found.emplace(step_of(need.first), step_of(need.second));
    }
    return found;
  }

  bool warns_of_an_early_read() const {
    analysis::Findings findings(window_.trace);
    analysis::find_early_reads(scope_, findings);
    return !std::move(findings).take().empty();
  }

  struct Tally {
    int edges = 0;
    int broken = 0;
    Nanos worst = 0;
    std::string example;
  };

  /// Checks each edge into an operation or into a call's return against the timestamps.
  void check_times(std::map<std::string, Tally>& tallies, unsigned seed) const {
    constexpr Nanos unknown = std::numeric_limits<Nanos>::min();
    std::vector<Nanos> ends(window_.size(), unknown);
    for (Id id = 0; id < window_.size(); ++id) {
      const Operation* operation = window_.operation_of(id);
      const bool resume = window_.graph.nodes[id].kind == NodeKind::resume;
      const bool timed = operation != nullptr && operation->timed;
      for (const model::Edge& edge : window_.graph.edges_into(id)) {
        if (ends[edge.from] == unknown || !window_.graph.nodes[edge.from].on_device()) continue;
        ends[id] = std::max(ends[id], ends[edge.from]);
        if (!timed && !resume) continue;
        // CUPTI starts a copy within the host when its call begins to wait for the stream.
        const bool by_host = resume || operation->kind == OperationKind::host_copy;
        const Nanos early =
            ends[edge.from] - (by_host ? window_.call_of(id).end : operation->start);
        Tally& tally = tallies[rule_of(edge, id)];
        ++tally.edges;
        tally.worst = std::max(tally.worst, early);
        if (early > (by_host ? host_slack : device_slack) && tally.broken++ == 0) {
          tally.example = name("seed " + std::to_string(seed), edge.from, id);
        }
      }
      if (timed) ends[id] = operation->end;
    }
  }

 private:
  int step_of(Id node) const {
    return std::ranges::lower_bound(played_.last_calls, window_.graph.nodes[node].call) -
           played_.last_calls.begin();
  }

  std::string name(const std::string& what, Id first, Id second) const {
    return what + ", steps " + std::to_string(step_of(first)) + " and " +
           std::to_string(step_of(second));
  }

  std::string rule_of(const model::Edge& edge, Id node) const {
    const bool resume = window_.graph.nodes[node].kind == NodeKind::resume;
    const Call& call = window_.call_of(node);
    std::string rule = edge.guaranteed ? "promised: " : "observed: ";
    rule += window_.trace.name(call.name);
    if (call.operation_count > 0) {
      const Operation& operation = window_.trace.operations[call.first_operation];
      if (operation.kind == OperationKind::host_copy) rule += " within the host";
      if (operation.kind == OperationKind::upload) rule += " upload";
      if (operation.host_memory == Memory::pageable) rule += " (pageable)";
    }
    return rule + (resume ? " returns" : " starts");
  }

  std::vector<bool> followers_of(Id first, bool only_promised) const {
    std::vector<bool> follows(window_.size());
    follows[first] = true;
    for (Id id = first + 1; id < window_.size(); ++id) {
      for (const model::Edge& edge : window_.graph.edges_into(id)) {
        if (follows[edge.from] && (edge.guaranteed || !only_promised)) follows[id] = true;
      }
    }
    return follows;
  }

  const Program& program_;
  const Played& played_;
  const LabJob job_;
  const analysis::Scope scope_;
  const Window& window_ = scope_.window;
};

int first_racing_step(const std::set<std::pair<int, int>>& races) {
  return races.empty() ? -1 : std::ranges::min(races, {}, &std::pair<int, int>::second).second;
}

TEST(RandomPrograms, AgreeWithTheOracleTheTimestampsAndOneStepAtATime) {
  if (!test::open_device()) GTEST_SKIP() << "there is no GPU";
  const char* const asked = std::getenv("OVERLAB_RANDOM_PROGRAMS");
  const unsigned count = asked != nullptr ? std::stoul(asked) : 400;

  Player player;
  std::map<std::string, Comparison::Tally> tallies;
  unsigned racy = 0;
  unsigned racy_and_wrong = 0;
  unsigned exposed = 0;
  unsigned exposed_and_wrong = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    const Program program = generate(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ", " + to_string(program));
    const Played played = player.play(program);
    const record::Recorder::Locked trace = test::recorder().lock();
    const Comparison comparison(program, played, *trace);
    ASSERT_EQ(comparison.compare_order(Oracle::Rules::promised), "");
    ASSERT_EQ(comparison.compare_order(Oracle::Rules::promised_and_observed), "");

    // Analysis leaves out races that follow from others, but never the first.
    const auto races = Oracle(program).races();
    ASSERT_TRUE(std::ranges::includes(races, comparison.races()));
    ASSERT_EQ(first_racing_step(comparison.races()), first_racing_step(races));

    const bool right = played.contents == final_contents(program);
    const bool warned = races.empty() && comparison.warns_of_an_early_read();
    ASSERT_EQ(warned, races.empty() && Oracle(program).may_read_early());
    if (warned) {
      ++exposed;
      exposed_and_wrong += !right;
    } else {
      EXPECT_TRUE(right || !races.empty()) << "it has no race, and yet gave other bytes";
    }
    racy += !races.empty();
    racy_and_wrong += !right && !races.empty();
    comparison.check_times(tallies, seed);
  }

  std::printf("%u programs; %u have a race, and %u of those gave other bytes\n", count, racy,
              racy_and_wrong);
  std::printf("%u get only a warning of an early read, and %u of those gave other bytes\n", exposed,
              exposed_and_wrong);
  for (const auto& [rule, tally] : tallies) {
    std::printf("%7d edges, %5d broken, at most %6.1f us early: %s\n", tally.edges, tally.broken,
                to_ms(tally.worst) * 1000, rule.c_str());
    // What is only observed costs time but clears no race, and need not always hold.
    if (rule.starts_with("observed")) continue;
    EXPECT_EQ(tally.broken, 0) << rule << "; first at " << tally.example;
  }
  EXPECT_GT(racy_and_wrong, count / 10);
  EXPECT_FALSE(tallies.empty());
}

}  // namespace
}  // namespace overlab::oracle
