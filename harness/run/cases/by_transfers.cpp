#include <map>
#include <span>

#include "run/cases/answer.h"
#include "run/cases/fruitless.h"
#include "run/cases/groups.h"
#include "run/cases/rivals.h"
#include "run/cases/transfers.h"
#include "run/cases/wrong_answer.h"

namespace overlab::cases {
namespace {

/// Attempts that differ in their calls. Repeats are not counted.
constexpr std::size_t most_attempts = 256;
/// The rest may be starting values, such as zeros for a sum.
constexpr double nearly_all_input = 0.99;

class TransferJudge {
 public:
  TransferJudge(const Trial& trial, const Run& run, const Run* gpu)
      : trace_(run.trace), gpu_(gpu), checker_(trial, run, flows_) {}

  Answer judge() && {
    const std::vector<Delivery> deliveries = find_deliveries(trace_, flows_);
    std::vector<bool> is_right(deliveries.size());
    for (std::size_t at = 0; at < deliveries.size(); ++at) is_right[at] = try_out(deliveries[at]);
    lone_failures_ = failures_.size();
    if (std::ranges::count(is_right, false) > 1) try_together(deliveries, is_right);

    if (answer_.right.empty()) {
      blame_closest();
    } else {
      look_for_the_real_attempt();
    }
    if (answer_.wrong || !answer_.undecided.empty()) answer_.right.clear();
    return std::move(answer_);
  }

 private:
  struct Failed {
    Attempt attempt;
    Opinion opinion;
    bool was_replayed = false;
  };

  void try_together(const std::vector<Delivery>& deliveries, std::vector<bool>& is_right) {
    for (std::vector<std::size_t>& group : group_deliveries(trace_, flows_, deliveries)) {
      std::erase_if(group, [&](std::size_t at) { return is_right[at]; });
      if (group.size() < 2 || !try_out(join_deliveries(deliveries, group))) continue;
      for (const std::size_t at : group) is_right[at] = true;
    }
  }

  bool try_out(Delivery delivery) {
    Attempt attempt = trace_back(trace_, flows_, std::move(delivery), spent_);
    if (attempt.kernels.empty()) return false;
    const auto [known, is_new] = verdicts_.try_emplace(signature_of(trace_, flows_, attempt));
    if (is_new && verdicts_.size() > most_attempts) has_untried_ = true;
    Failed tried;
    if (is_new && !has_untried_) {
      tried = ask(attempt);
      known->second = tried.opinion.is_right();
    }
    if (known->second) {
      for (const Id id : attempt.operations) spent_[id] = true;
    }
    if (is_new && known->second) {
      answer_.right.push_back(std::move(attempt));
    } else if (is_new && !has_untried_) {
      tried.attempt = std::move(attempt);
      failures_.push_back(std::move(tried));
    }
    return known->second;
  }

  Failed ask(const Attempt& attempt) const {
    if (std::optional<Opinion> opinion = checker_.on_random_inputs(attempt)) {
      return {.opinion = std::move(*opinion), .was_replayed = true};
    }
    if (attempt.leftover != none) return {.opinion = leaning_on_leftovers()};
    return {.opinion = gpu_ != nullptr ? checker_.in_other_run(attempt, *gpu_)
                                       : checker_.on_own_inputs(attempt)};
  }

  /// Of two attempts on the same inputs, the one with more results says more.
  static auto extent_of(const Failed& failed) {
    return std::pair(failed.attempt.size, failed.attempt.outputs.size());
  }

  /// Several deliveries together are a guess, unless one of them has all their kernels' input, as
  /// an array does that comes down beside its total.
  bool is_one_job(const Failed& failed) const {
    const auto has_its_input = [&](const Failed& lone) {
      return std::ranges::includes(failed.attempt.kernels, lone.attempt.kernels) &&
             static_cast<double>(lone.attempt.size) >=
                 nearly_all_input * static_cast<double>(failed.attempt.size);
    };
    return std::ranges::any_of(std::span(failures_).first(lone_failures_), has_its_input);
  }

  /// One job that was done in pieces comes first.
  void blame_closest() {
    if (has_untried_) {
      answer_.undecided = "the program computes too many different results to try them all";
    } else if (failures_.empty()) {
      answer_.wrong = explain_nothing_delivered(trace_);
    } else {
      blame(*std::ranges::max_element(failures_, {}, [&](const Failed& one) {
        return std::pair(is_one_job(one) && one.attempt.kernels.size() > 1, extent_of(one));
      }));
    }
  }

  void look_for_the_real_attempt() {
    const auto is_spent = [&](Id id) { return spent_[id]; };
    const Failed* real = nullptr;
    for (const Failed& failed : failures_) {
      if (std::ranges::any_of(failed.attempt.kernels, is_spent) ||
          !is_the_real_attempt(trace_, failed.attempt, answer_.right)) {
        continue;
      }
      if (real == nullptr || extent_of(failed) > extent_of(*real)) real = &failed;
    }
    if (real != nullptr) return blame(*real);
    answer_.wrong = find_fruitless_pipeline(trace_, flows_, answer_.right, spent_);
  }

  void blame(const Failed& failed) {
    if (failed.opinion.kind == Opinion::Kind::undecided) {
      answer_.undecided = failed.opinion.message;
      return;
    }
    // The program's own numbers are easier to follow, if they show the mistake.
    const Opinion own =
        failed.was_replayed ? checker_.on_own_inputs(failed.attempt) : failed.opinion;
    const bool is_hidden = own.kind != Opinion::Kind::wrong;
    WrongAnswer& wrong = answer_.wrong.emplace(
        explain_wrong(trace_, flows_, failed.attempt, is_hidden ? failed.opinion : own));
    if (!is_hidden) return;
    wrong.detail += wrong.detail.empty() ? "" : "\n";
    wrong.detail +=
        "The program's own values hide this. It shows when the same copies and launches are given "
        "random inputs.";
  }

  const Trace& trace_;
  const Run* gpu_;
  const Flows flows_ = find_flows(trace_);
  const TransferChecker checker_;
  std::vector<bool> spent_ = std::vector<bool>(flows_.size());
  std::map<std::size_t, bool> verdicts_;  ///< by signature
  bool has_untried_ = false;
  std::vector<Failed> failures_;
  std::size_t lone_failures_ = 0;  ///< the first so many are each of one delivery
  Answer answer_;
};

}  // namespace

Answer judge_transfers(const Trial& trial, const Run& run, const Run* gpu) {
  return TransferJudge(trial, run, gpu).judge();
}

Opinion confirm_transfers(const Trial& trial, const Run& run, const Attempt& attempt,
                          const Run& gpu) {
  const Flows flows = find_flows(run.trace);
  const TransferChecker checker(trial, run, flows);
  Opinion opinion = checker.in_other_run(attempt, gpu);
  if (opinion.kind != Opinion::Kind::wrong || checker.on_own_inputs(attempt).is_right()) {
    return opinion;
  }
  return {.message = "the checker takes the program's own inputs on neither"};
}

}  // namespace overlab::cases
