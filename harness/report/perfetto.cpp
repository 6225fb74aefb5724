#include "report/perfetto.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/json.h"
#include "report/timeline.h"
#include "report/wording.h"

namespace overlab::report {
namespace {

/// Slices on one track must nest or be disjoint, so those of a stream or a thread that overlap
/// (a graph's branches do) spill onto further tracks.
class Exporter {
 public:
  explicit Exporter(const Subject& subject)
      : subject_(subject), trace_(subject.trace), timeline_(subject.analysis.timeline) {}

  std::string write() && {
    out_.begin_object().field("displayTimeUnit", "ns").key("otherData").begin_object();
    out_.field("title", subject_.title).field("times", provenance(trace_)).end_object();
    out_.key("traceEvents").begin_array();
    note_findings();
    write_calls();
    write_operations();
    write_migrations();
    write_flows();
    return out_.end_array().end_object().str() + "\n";
  }

 private:
  struct Slice {
    int pid = 0;
    int tid = 0;
    Interval time;
  };
  struct Lane {
    RowPacker packer;
    std::vector<int> tids;
  };

  void note_findings() {
    for (const Finding& finding : findings_of(subject_)) {
      const std::string text = fmt::format("{}: {}", to_string(finding.code), finding.message);
      for (const Id call : finding.calls) call_notes_.try_emplace(call, text);
      for (const Id operation : finding.operations) operation_notes_.try_emplace(operation, text);
    }
  }

  void name_track(std::string_view what, int pid, int tid, const std::string& name) {
    out_.begin_object().field("ph", "M").field("name", what).field("pid", pid).field("tid", tid);
    out_.key("args").begin_object().field("name", name).end_object().end_object();
  }

  Slice place(const std::string& group, const std::string& name, Interval time) {
    time.end = std::max(time.end, time.start + 1);  // a flow must fall inside its slice
    const auto [process, added] = pids_.try_emplace(group, pids_.size() + 1);
    const int pid = process->second;
    if (added)
      name_track("process_name", pid, 0, group + (trace_.measured() ? "" : " (predicted)"));
    Lane& lane = lanes_[{pid, name}];
    const std::size_t row = lane.packer.place(time);
    if (row == lane.tids.size()) {
      lane.tids.push_back(++tracks_);
      name_track("thread_name", pid, tracks_, name);
    }
    return {pid, lane.tids[row], time};
  }

  void microseconds(std::string_view key, Nanos time) {
    out_.key(key).raw(fmt::format("{}{}.{:03}", time < 0 ? "-" : "", std::abs(time) / microsecond,
                                  std::abs(time) % microsecond));
  }

  void begin_event(std::string_view phase, std::string_view category, std::string_view name,
                   const Slice& slice) {
    out_.begin_object().field("ph", phase).field("cat", category).field("name", name);
    out_.field("pid", slice.pid).field("tid", slice.tid);
    microseconds("ts", slice.time.start);
  }

  void write_slice(std::string_view category, std::string_view name, const Slice& slice, Id site,
                   std::uint64_t bytes, const std::unordered_map<Id, std::string>& notes, Id id) {
    begin_event("X", category, name, slice);
    microseconds("dur", slice.time.end - slice.time.start);
    out_.key("args").begin_object();
    if (const Frame* frame = trace_.frame(site)) {
      out_.field("source", fmt::format("{}:{}", frame->file, frame->line));
    }
    if (bytes > 0) out_.field("bytes", bytes);
    if (const auto note = notes.find(id); note != notes.end()) out_.field("finding", note->second);
    out_.end_object().end_object();
  }

  static std::vector<Id> by_start(std::vector<Id> ids, const auto& rows) {
    std::ranges::stable_sort(ids, {}, [&](Id id) { return rows[id].start; });
    return ids;
  }

  void write_calls() {
    std::vector<Id> ids;
    for (Id id = timeline_.first_call; id < timeline_.end_call; ++id) ids.push_back(id);
    calls_.resize(trace_.calls.size());
    for (const Id id : by_start(std::move(ids), trace_.calls)) {
      const Call& call = trace_.calls[id];
      calls_[id] = place("host", fmt::format("thread {}", call.thread), {call.start, call.end});
      write_slice("call", trace_.name(call.name), calls_[id], call.site, 0, call_notes_, id);
    }
  }

  void write_operations() {
    const std::map<Id, std::string> streams = stream_labels(subject_);
    operations_.resize(trace_.operations.size());
    for (const Id id : by_start(timeline_.operations, trace_.operations)) {
      const Operation& operation = trace_.operations[id];
      const Interval time{operation.start, operation.end};
      operations_[id] = operation.stream == none ? place("host", "host work", time)
                                                 : place(fmt::format("device {}", operation.device),
                                                         streams.at(operation.stream), time);
      const bool moves_bytes = operation.kind != OperationKind::kernel && !on_host(operation.kind);
      write_slice("operation", label_of(operation, trace_), operations_[id], operation.site,
                  moves_bytes ? operation.amount : 0, operation_notes_, id);
    }
  }

  void write_migrations() {
    std::vector<Id> ids(trace_.migrations.size());
    std::iota(ids.begin(), ids.end(), 0);
    for (const Id id : by_start(std::move(ids), trace_.migrations)) {
      const Migration& migration = trace_.migrations[id];
      const Slice slice = place(fmt::format("device {}", migration.device), "page migrations",
                                {migration.start, migration.end});
      write_slice("migration", label_of(migration), slice, none, migration.bytes, {}, id);
    }
  }

  void write_flow(std::string_view name, const Slice& from, Slice to) {
    // Perfetto drops a flow that goes back in time, as one can between two clocks.
    to.time.start = std::max(to.time.start, from.time.start + 1);
    if (from.pid == 0 || to.pid == 0 || to.time.start >= to.time.end) return;
    begin_event("s", "order", name, from);
    out_.field("id", ++flows_).end_object();
    begin_event("f", "order", name, to);
    out_.field("id", flows_).field("bp", "e").end_object();
  }

  void write_flows() {
    for (const Id id : timeline_.operations) {
      const Id call = trace_.operations[id].call;
      if (call != none) write_flow("submit", calls_[call], operations_[id]);
    }
    for (const EventLink& link : timeline_.event_links) {
      if (link.from == none || link.to == none) continue;
      write_flow("event", operations_[link.from], operations_[link.to]);
    }
  }

  const Subject& subject_;
  const Trace& trace_;
  const Timeline& timeline_;
  json::Writer out_;
  std::map<std::string, int> pids_;
  std::map<std::pair<int, std::string>, Lane> lanes_;
  std::vector<Slice> calls_, operations_;  ///< by id; pid 0 when it is not drawn
  std::unordered_map<Id, std::string> call_notes_, operation_notes_;
  int tracks_ = 0;
  std::uint64_t flows_ = 0;
};

}  // namespace

std::string render_perfetto(const Subject& subject) { return Exporter(subject).write(); }

}  // namespace overlab::report
