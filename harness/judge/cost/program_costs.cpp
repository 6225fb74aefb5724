// A long trace is priced from samples: each line is replayed in the block of calls where it is
// most frequent, and its cost is scaled by how often it occurs in all.
#include "judge/cost/program_costs.h"

#include <algorithm>
#include <memory>

#include "judge/cost/replay.h"

namespace overlab::analysis {
namespace {

using model::Cause;

constexpr Id calls_per_block = 16'384;
constexpr std::size_t most_priced_lines = 32;
/// Shares of the time that the program would take without waits and barriers.
constexpr double error_cost = 0.05;
constexpr double note_cost = 0.01;
constexpr double chain_cost = 0.20;
/// Less than this is the price of the calls themselves.
constexpr Nanos least_cost = 50 * microsecond;

struct Block {
  Block(const Trace& trace, Id first, const Findings& findings)
      : window(trace, first, std::min<std::size_t>(first + calls_per_block, trace.calls.size())),
        suspects(window, findings),
        pace(Pace::measured(window)),
        replay(window, suspects, pace),
        as_ordered(replay.span(Baseline::device_order, {}, &bars)) {}

  Window window;
  Suspects suspects;
  Pace pace;
  Replay replay;
  std::vector<IdealBar> bars;
  Nanos as_ordered;
};

struct Price {
  Nanos cost = 0;
  double share = 0;
};

/// What the whole trace says about each wait and barrier, whatever it costs.
class Context {
 public:
  explicit Context(const Window& whole) : trace_(whole.trace), calls_(trace_.calls.size()) {
    std::vector<Id> last_launch(trace_.names.size(), 0);
    Id only_stream = none;
    for (Id node = 0; node < whole.size(); ++node) {
      const Operation* operation = whole.operation_of(node);
      if (operation == nullptr || operation->kind == OperationKind::host_work) continue;
      last_work_ = operation->call;
      if (only_stream == none) only_stream = operation->stream;
      if (only_stream != operation->stream) second_stream_ = std::min(second_stream_, last_work_);
      if (operation->kind != OperationKind::kernel) continue;
      first_kernel_ = std::min(first_kernel_, last_work_);
      if (operation->name != none) last_launch[operation->name] = last_work_;
    }
    for (Id node = 0; node < whole.size(); ++node) {
      note_barriers(whole, node);
      const Operation* operation = whole.operation_of(node);
      const Id wait = whole.seen.learnt_by(node);
      if (operation == nullptr || wait == none) continue;
      Facts& facts = calls_[wait];
      const Id own = trace_.calls[wait].stream;
      facts.download |= operation->kind == OperationKind::download;
      facts.other_stream |= operation->stream != own && operation->call != wait &&
                            (!operation->timed || operation->end > trace_.calls[wait].start);
      facts.real_work |= operation->kind != OperationKind::memset &&
                         (operation->name == none || last_launch[operation->name] < wait);
    }
  }

  /// Start-up fills buffers on one stream before any kernel; clean-up has no work behind it.
  bool is_routine(Id call) const {
    const bool is_last = call >= last_work_ && !trace_.calls[call].lazy_load;
    return is_last || (call < first_kernel_ && call < second_stream_);
  }

  /// The one wait after kernels that are all launched again is a warm-up.
  bool is_warm_up(const Suspect& suspect) const {
    return suspect.cause == Cause::wait && suspect.calls.size() == 1 &&
           !calls_[suspect.calls.front()].real_work;
  }

  bool awaits_download(Id call) const { return calls_[call].download; }

  /// Work on other streams was in flight, and more came behind.
  bool stalls_other_streams(Id call, Cause cause) const {
    const Facts& facts = calls_[call];
    if (cause == Cause::implicit_wait) return facts.other_stream;
    return (cause == Cause::barrier || cause == Cause::lazy_load) && facts.held_by_barrier &&
           (facts.holds_barrier || cause == Cause::lazy_load);
  }

 private:
  struct Facts {
    bool download = false, other_stream = false, real_work = false;
    bool held_by_barrier = false, holds_barrier = false;
  };

  void note_barriers(const Window& whole, Id node) {
    const Id call = whole.graph.nodes[node].call;
    for (const model::Edge& edge : whole.graph.edges_into(node)) {
      if (edge.cause != Cause::barrier && edge.cause != Cause::lazy_load) continue;
      if (whole.seen.known_before(edge.from, call)) continue;
      if (edge.blame != call) {
        calls_[edge.blame].holds_barrier = true;
      } else if (edge.cause == Cause::barrier || was_running(whole, edge.from, call)) {
        calls_[call].held_by_barrier = true;
      }
    }
  }

  /// Whether a kernel on another stream, among those that a join stands for, outlasted the launch.
  bool was_running(const Window& whole, Id join, Id call) const {
    return std::ranges::any_of(whole.graph.edges_into(join), [&](const model::Edge& edge) {
      const Operation* tail = whole.operation_of(edge.from);
      return tail != nullptr && tail->stream != trace_.calls[call].stream &&
             tail->end > trace_.calls[call].start + least_cost;
    });
  }

  const Trace& trace_;
  std::vector<Facts> calls_;
  Id last_work_ = 0;
  Id first_kernel_ = none;
  Id second_stream_ = none;
};

class Pricer {
 public:
  Pricer(const Trace& trace, const Findings& findings) : trace_(trace), findings_(findings) {}

  Price price(const Suspect& suspect) {
    std::map<Id, std::size_t> per_block;
    for (const Id call : suspect.calls) ++per_block[call / calls_per_block];
    const auto& [index, count] =
        *std::ranges::max_element(per_block, {}, [](const auto& entry) { return entry.second; });
    const Block& sample = block(index);
    const auto& list = sample.suspects.list;
    const auto same = std::ranges::find_if(list, [&](const Suspect& other) {
      return other.line == suspect.line && other.cause == suspect.cause;
    });
    if (same == list.end()) return {};

    const std::vector<Id> alone = {static_cast<Id>(same - list.begin())};
    const Baseline baseline = suspect.is_chain() ? Baseline::needs : Baseline::device_order;
    const Nanos base = suspect.is_chain() ? sample.replay.span(baseline) : sample.as_ordered;
    const auto cost =
        static_cast<double>(std::max<Nanos>(sample.replay.span(baseline, alone) - base, 0));
    return {static_cast<Nanos>(cost * suspect.calls.size() / count),
            cost / static_cast<double>(std::max<Nanos>(base, 1))};
  }

  const Block& block(Id index) {
    std::unique_ptr<Block>& slot = blocks_[index];
    if (!slot) slot = std::make_unique<Block>(trace_, index * calls_per_block, findings_);
    return *slot;
  }

 private:
  const Trace& trace_;
  const Findings& findings_;
  std::map<Id, std::unique_ptr<Block>> blocks_;
};

std::optional<Severity> judge(const Trace& trace, const Context& context, const Suspect& suspect,
                              const Price& price) {
  const auto any_call = [&](auto holds) { return std::ranges::any_of(suspect.calls, holds); };
  const double share = price.cost >= least_cost ? price.share : 0;
  // A kernel may depend on another through bytes that its arguments do not show.
  if (suspect.is_chain()) return share >= chain_cost ? std::optional(Severity::note) : std::nullopt;
  if (suspect.cause != Cause::pageable_wait &&
      !any_call([&](Id call) { return !context.is_routine(call); })) {
    return std::nullopt;
  }

  if (share >= error_cost && !context.is_warm_up(suspect)) {
    // The host's own reads are unseen, and so is every need in a trace without addresses.
    const bool may_be_needed = !trace.has_addresses || suspect.calls.size() == 1 ||
                               any_call([&](Id call) { return context.awaits_download(call); });
    return may_be_needed ? Severity::warning : Severity::error;
  }
  if (suspect.cause == Cause::pageable_wait || any_call([&](Id call) {
        return !context.is_routine(call) && context.stalls_other_streams(call, suspect.cause);
      })) {
    return Severity::warning;
  }
  // No program means to wait by freeing memory, least of all again and again.
  const bool frees_often =
      suspect.calls.size() > 1 && trace.calls[suspect.calls.front()].kind == CallKind::release;
  return share >= note_cost ? std::optional(frees_often ? Severity::warning : Severity::note)
                            : std::nullopt;
}

/// Someone who writes PyTorch makes none of these calls, and cannot change them.
void speak_pytorch(const Trace& trace, const Suspect& suspect, Finding& finding) {
  const Call& call = trace.calls[suspect.calls.front()];
  const bool downloads = call.operation_count > 0 &&
                         trace.operations[call.first_operation].kind == OperationKind::download;
  if (call.kind == CallKind::release) {
    finding.help = "the allocator gave memory back: avoid empty_cache(), or leave more memory free";
  } else if (downloads) {
    finding.help =
        "item(), cpu() and testing a tensor all fetch it: do that less often, or copy into a "
        "pinned tensor with non_blocking=True";
  } else if (suspect.cause != Cause::wait) {
    finding.help =
        "pin the tensor, with pin_memory() or a DataLoader's pin_memory=True, and move it with "
        "non_blocking=True";
  } else {
    finding.help =
        "synchronize(), item(), nonzero() and a copy without non_blocking=True all wait: do them "
        "less often, and after the work that can go ahead";
  }
}

}  // namespace

std::vector<IdealBar> find_program_costs(const Window& whole, Findings& findings) {
  const Trace& trace = whole.trace;
  if (trace.calls.empty()) return {};
  std::vector<Suspect> suspects = Suspects(whole, findings).list;
  std::erase_if(suspects, [&](const Suspect& s) { return s.is_chain() && !trace.has_addresses; });

  // Waits come before chains, and those that took the host longest first.
  std::vector<std::tuple<bool, Nanos, Id>> order;
  for (Id id = 0; id < suspects.size(); ++id) {
    Nanos taken = 0;
    for (const Id call : suspects[id].calls)
      taken += trace.calls[call].end - trace.calls[call].start;
    order.emplace_back(suspects[id].is_chain(), -taken, id);
  }
  std::ranges::sort(order);

  const Context context(whole);
  Pricer pricer(trace, findings);
  const bool is_short = trace.calls.size() <= calls_per_block;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const Suspect& suspect = suspects[std::get<Id>(order[rank])];
    const bool priced = rank < most_priced_lines * (is_short ? 4 : 1);
    const Price price = priced ? pricer.price(suspect) : Price{};
    const std::optional<Severity> severity = judge(trace, context, suspect, price);
    if (!severity) continue;
    Finding finding = describe(whole, suspect, findings);
    finding.severity = *severity;
    if (trace.origin == Origin::pytorch) speak_pytorch(trace, suspect, finding);
    if (priced) finding.cost_ms = to_ms(price.cost);
    findings.add(suspect.line, std::move(finding));
  }
  return is_short ? pricer.block(0).bars : std::vector<IdealBar>{};
}

}  // namespace overlab::analysis
