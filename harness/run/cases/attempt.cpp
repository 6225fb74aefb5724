#include "run/cases/attempt.h"

#include <map>
#include <optional>
#include <utility>

#include "model/managed.h"
#include "model/range_map.h"

namespace overlab::cases {
namespace {

/// What an earlier pass uploaded may serve a later one if it is less than this share of its input,
/// as a table of weights is.
constexpr double shared_table_share = 0.25;
/// Copies that come first and are less than this share of a pass's bytes only set it up.
constexpr double set_up_share = 0.01;
constexpr std::size_t most_set_up_from_a_line = 16;

std::uint64_t size_of(const std::vector<Piece>& pieces) {
  std::uint64_t size = 0;
  for (const Piece& piece : pieces) size += piece.bytes.size();
  return size;
}

class BackTracer {
 public:
  BackTracer(const Trace& trace, const Flows& flows, const std::vector<Id>& last,
             const std::vector<bool>& spent)
      : trace_(trace), flows_(flows), last_(last), spent_(spent) {}

  Attempt trace() && {
    follow();
    leave_out([&](Id id) { return is_kernel(id) && spent_[id]; });
    if (leans_on_spent_uploads()) {
      leave_out([&](Id id) { return spent_[id] && !flows_[id].inputs.empty(); });
    }
    const std::set<Id> warm_ups = find_warm_ups();
    leave_out([&](Id id) { return warm_ups.contains(id); });

    for (const auto& [id, bytes] : used_) {
      attempt_.operations.push_back(id);
      const std::vector<Piece>& inputs = flows_[id].inputs;
      attempt_.inputs.insert(attempt_.inputs.end(), inputs.begin(), inputs.end());
      if (!is_kernel(id)) continue;
      attempt_.kernels.insert(id);
      attempt_.streams.insert(trace_.operations[id].stream);
    }
    attempt_.size = size_of(attempt_.inputs);
    return std::move(attempt_);
  }

 private:
  bool is_kernel(Id id) const { return trace_.operations[id].kind == OperationKind::kernel; }

  void follow() {
    used_.clear();
    for (const Id id : last_) {
      if (!left_out_.contains(id)) used_[id] = flows_[id].written;
    }
    // A source comes before its reader, so going backwards meets each after all that read it.
    for (auto next = used_.end(); next != used_.begin();) {
      for (const Flow::Source& source : flows_[(--next)->first].sources) {
        if (!left_out_.contains(source.operation)) used_[source.operation] += source.bytes;
      }
    }
  }

  void leave_out(const auto& is_left_over) {
    const std::size_t before = left_out_.size();
    for (const auto& [id, bytes] : used_) {
      if (is_left_over(id)) left_out_.insert(attempt_.leftover = id);
    }
    if (left_out_.size() > before) follow();
  }

  /// A pass that uploads nothing of its own works on what is there, which is slow and not wrong.
  bool leans_on_spent_uploads() const {
    double own = 0;
    double spent = 0;
    for (const auto& [id, bytes] : used_) {
      (spent_[id] ? spent : own) += static_cast<double>(size_of(flows_[id].inputs));
    }
    return std::min(own, spent) >= shared_table_share * (own + spent);
  }

  /// Kernels whose inputs mostly went up again afterwards, and of whose results little is left.
  std::set<Id> find_warm_ups() const {
    model::RangeMap<bool> goes_up_later;
    std::set<Id> repeated;
    for (auto next = used_.rbegin(); next != used_.rend(); ++next) {
      const std::vector<Piece>& inputs = flows_[next->first].inputs;
      std::uint64_t again = 0;
      for (const Piece& piece : inputs) {
        goes_up_later.visit(piece.bytes, [&](ByteRange run, bool& later) {
          again += std::exchange(later, true) ? run.size() : 0;
        });
      }
      if (2 * again > size_of(inputs)) repeated.insert(next->first);
    }
    std::uint64_t delivered = 0;
    for (const Id id : last_) delivered += flows_[id].written;
    std::set<Id> warm_ups;
    for (const auto& [id, bytes] : used_) {
      const Flow& flow = flows_[id];
      const auto was_repeated = [&](const Flow::Source& one) {
        return repeated.contains(one.operation);
      };
      const bool did_it_all = 2 * flow.written > delivered && 2 * bytes < flow.written;
      if (is_kernel(id) && did_it_all && std::ranges::any_of(flow.sources, was_repeated)) {
        warm_ups.insert(id);
      }
    }
    return warm_ups;
  }

  const Trace& trace_;
  const Flows& flows_;
  const std::vector<Id>& last_;
  const std::vector<bool>& spent_;
  std::set<Id> left_out_;
  std::map<Id, std::uint64_t> used_;  ///< by operation: how many of its bytes the attempt reads
  Attempt attempt_;
};

/// The first operation that touches some managed bytes, or the last that writes them.
struct Use {
  std::optional<Id> operation;
  std::optional<Id> prefetch;
};

/// The last prefetch of each array before it is used, and the first of each output after it is
/// made.
std::set<Id> prefetches_of(const Trace& trace, const Attempt& attempt) {
  model::RangeMap<Use> uses;
  for (auto id = attempt.operations.rbegin(); id != attempt.operations.rend(); ++id) {
    for (const Access& access : trace.operations[*id].accesses) {
      model::for_each_managed_range(access, [&](ByteRange bytes) { uses.assign(bytes, {*id}); });
    }
  }
  model::RangeMap<Use> results;
  for (const Piece& piece : attempt.outputs) results.assign(piece.bytes, {piece.operation});

  for (Id id = 0; id < trace.operations.size(); ++id) {
    const Operation& operation = trace.operations[id];
    const ByteRange range = model::prefetch_range(trace, operation);
    if (range.size() == 0 || operation.amount == 0) continue;
    const bool goes_up = operation.kind == OperationKind::upload;
    (goes_up ? uses : results).visit(range, [&](auto, Use& use) {
      if (!use.operation) return;
      // One that finds most of its pages there does not take over from an earlier one.
      const bool takes_over = goes_up && 2 * operation.amount > range.size();
      const bool is_in_time = goes_up ? id < *use.operation : id > *use.operation;
      if (is_in_time && (takes_over || !use.prefetch)) use.prefetch = id;
    });
  }
  std::set<Id> found;
  for (model::RangeMap<Use>* map : {&uses, &results}) {
    map->visit({0, std::uint64_t{1} << 63},
               [&](auto, Use& use) { found.insert(use.prefetch.value_or(none)); });
  }
  found.erase(none);
  return found;
}

}  // namespace

Attempt trace_back(const Trace& trace, const Flows& flows, const std::vector<Id>& last,
                   const std::vector<bool>& spent) {
  return BackTracer(trace, flows, last, spent).trace();
}

Attempt trace_back(const Trace& trace, const Flows& flows, Delivery outputs,
                   const std::vector<bool>& spent) {
  std::vector<Id> last;
  for (const Piece& piece : outputs) {
    if (last.empty() || last.back() != piece.operation) last.push_back(piece.operation);
  }
  Attempt attempt = trace_back(trace, flows, last, spent);
  // A pipeline may have a stream for each stage, and so only one for its kernels.
  if (attempt.kernels.size() > 1) {
    for (const Id id : last) attempt.streams.insert(trace.operations[id].stream);
  }
  attempt.outputs = std::move(outputs);
  return attempt;
}

std::size_t signature_of(const Trace& trace, const Flows& flows, const Attempt& attempt) {
  std::vector<std::uint64_t> words = {attempt.leftover == none, attempt.outputs.size()};
  std::map<Id, std::uint64_t> streams;  // numbered by their first use
  for (const Id id : attempt.operations) {
    const Operation& operation = trace.operations[id];
    const Id first_call = trace.operations[attempt.operations.front()].call;
    words.insert(words.end(), {operation.site, operation.call - first_call, flows[id].read,
                               flows[id].written, flows[id].unwritten});
    // One loop may try several kernels, grids, kinds of memory or ways to deal out streams.
    const bool has_model_time = operation.kind == OperationKind::kernel && !trace.measured();
    words.insert(words.end(),
                 {operation.name, static_cast<std::uint64_t>(operation.host_memory),
                  has_model_time ? static_cast<std::uint64_t>(operation.nominal) : 0,
                  streams.try_emplace(operation.stream, streams.size()).first->second});
  }
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]});
}

Pass pass_of(const Trace& trace, const Attempt& attempt) {
  std::set<Id> operations = prefetches_of(trace, attempt);
  operations.insert(attempt.operations.begin(), attempt.operations.end());
  double allowance = set_up_share * static_cast<double>(attempt.size + size_of(attempt.outputs));
  std::map<Id, std::size_t> from_site;
  for (const Id id : operations) ++from_site[trace.operations[id].site];
  while (operations.size() > 1) {
    const Operation& first = trace.operations[*operations.begin()];
    allowance -= static_cast<double>(first.amount);
    // One of many from its line is a piece of the data, however small.
    const bool is_a_piece = from_site[first.site] > most_set_up_from_a_line;
    if (first.kind == OperationKind::kernel || is_a_piece || allowance < 0) break;
    operations.erase(operations.begin());
  }
  return {{operations.begin(), operations.end()}};
}

}  // namespace overlab::cases
