#include <algorithm>

#include "report/html_parts.h"
#include "report/style.h"
#include "report/timeline.h"

namespace overlab::report {
namespace {

constexpr std::size_t most_thread_lanes = 6;
constexpr std::size_t most_stream_lanes = 20;
constexpr std::int64_t missing = -1;

/// Numbers values in the order in which they are first asked for.
template <class Key>
struct Numbering {
  std::size_t of(const Key& key) {
    const auto [entry, added] = numbers.try_emplace(key, keys.size());
    if (added) keys.push_back(key);
    return entry->second;
  }

  std::map<Key, std::size_t> numbers;
  std::vector<Key> keys;
};

enum class Group : std::uint8_t { host, engine, stream, ideal };

/// Lanes are drawn in this order. `number` is a thread, a Bar or a stream; `none` is the rest.
struct Lane {
  Group group = Group::host;
  Id device = 0;
  Id number = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the implied "<=> 0" for a pointer
  auto operator<=>(const Lane&) const = default;
};

/// The `most` keys that have the highest counts.
std::set<Id> busiest(const std::map<Id, std::size_t>& counts, std::size_t most) {
  std::vector<std::pair<Id, std::size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<Id, std::size_t>::second);
  std::set<Id> keys;
  for (const auto& [key, count] : ranked) {
    if (keys.size() < most) keys.insert(key);
  }
  return keys;
}

class RunWriter {
 public:
  RunWriter(json::Writer& out, const Subject& subject, const Listing& listing)
      : out_(out),
        subject_(subject),
        listing_(listing),
        trace_(subject.trace),
        timeline_(subject.analysis.timeline) {}

  void write() {
    choose_lanes();
    choose_origin();
    out_.begin_object().field("until", main_interval(subject_).end - origin_);
    out_.key("items").begin_array();
    write_calls();
    write_operations();
    write_migrations();
    write_ideal();
    out_.end_array();
    write_lanes();
    write_sites();
    out_.key("names").begin_array();
    for (const std::string_view name : names_.keys) out_.value(printable(name, {.unicode = true}));
    out_.end_array().key("links").begin_array();
    for (const EventLink& link : timeline_.event_links) write_pair(link.from, link.to);
    out_.end_array().key("findings").begin_array();
    for (const Finding& finding : findings_of(subject_)) write_finding(finding);
    out_.end_array().end_object();
  }

 private:
  void choose_lanes() {
    std::map<Id, std::size_t> threads;
    std::map<Id, std::size_t> streams;
    for (Id id = timeline_.first_call; id < timeline_.end_call; ++id) {
      ++threads[trace_.calls[id].thread];
    }
    for (const Id id : timeline_.operations) {
      ++streams[trace_.operations[id].stream];
      devices_.insert(trace_.operations[id].device);
    }
    threads_ = busiest(threads, most_thread_lanes);
    streams_ = busiest(streams, most_stream_lanes);
  }

  /// Time counts from the call that set the main work going, so that two runs line up. The ideal
  /// schedule is moved so that its main work starts with the real one's.
  void choose_origin() {
    const Nanos main_start = origin_ = main_interval(subject_).start;
    std::size_t earlier = 0;
    for (const Id id : timeline_.operations) {
      const Operation& operation = trace_.operations[id];
      if (!is_in_shown_phase(subject_, operation.call)) continue;
      if (operation.start < main_start) {
        ++earlier;
      } else if (call_item(operation.call) != missing) {
        origin_ = std::min(origin_, trace_.calls[operation.call].start);
      }
    }
    std::vector<Nanos> starts;
    for (const IdealBar& bar : timeline_.ideal) starts.push_back(bar.start);
    std::ranges::sort(starts);
    ideal_shift_ = main_start - (earlier < starts.size() ? starts[earlier] : 0);
  }

  std::int64_t call_item(Id call) const {
    const bool shown = call >= timeline_.first_call && call < timeline_.end_call;
    return shown ? std::int64_t{call - timeline_.first_call} : missing;
  }

  /// An operation that has no times is shown by its call.
  std::int64_t operation_item(Id operation) const {
    if (operation == none) return missing;
    const Id item = operation_items_[operation];
    return item != none ? item : call_item(trace_.operations[operation].call);
  }

  void write_item(Interval time, Bar bar, std::string_view name, Id site, const Lane& lane,
                  std::int64_t second_lane = missing, std::int64_t call = missing,
                  std::uint64_t bytes = 0) {
    out_.value(time.start - origin_).value(time.end - time.start).value(static_cast<int>(bar));
    out_.value(names_.of(name)).value(sites_.of(site)).value(lanes_.of(lane));
    out_.value(second_lane).value(call).value(bytes);
    ++items_;
  }

  void write_calls() {
    std::vector<bool> waits(trace_.calls.size());
    for (const Id id : timeline_.host_waits) waits[id] = true;
    for (Id id = timeline_.first_call; id < timeline_.end_call; ++id) {
      const Call& call = trace_.calls[id];
      write_item({call.start, call.end}, waits[id] ? Bar::wait : Bar::call, trace_.name(call.name),
                 call.site, {Group::host, 0, threads_.contains(call.thread) ? call.thread : none});
    }
  }

  void write_operations() {
    operation_items_.assign(trace_.operations.size(), none);
    for (const Id id : timeline_.operations) {
      const Operation& operation = trace_.operations[id];
      const Bar bar = bar_of(operation.kind);
      std::int64_t stream_lane = missing;
      if (operation.stream != none) {
        const Id stream = streams_.contains(operation.stream) ? operation.stream : none;
        stream_lane = lanes_.of({Group::stream, operation.device, stream});
      }
      const bool moves_bytes = bar != Bar::kernel && bar != Bar::host_work;
      operation_items_[id] = items_;
      write_item({operation.start, operation.end}, bar, label_of(operation, trace_), operation.site,
                 {Group::engine, operation.device, static_cast<Id>(bar)}, stream_lane,
                 call_item(operation.call), moves_bytes ? operation.amount : 0);
    }
  }

  void write_migrations() {
    for (const Migration& migration : trace_.migrations) {
      write_item({migration.start, migration.end}, Bar::migration, label_of(migration), none,
                 {Group::engine, migration.device, static_cast<Id>(Bar::migration)}, missing,
                 missing, migration.bytes);
    }
  }

  void write_ideal() {
    for (const IdealBar& ideal : timeline_.ideal) {
      const Bar bar = bar_of(ideal.kind);
      devices_.insert(ideal.device);
      write_item({ideal_shift_ + ideal.start, ideal_shift_ + ideal.end}, bar,
                 ideal.name.empty() ? to_string(bar) : ideal.name, none,
                 {Group::ideal, ideal.device, static_cast<Id>(bar)});
    }
  }

  std::string label(const Lane& lane) const {
    if (lane.group == Group::host) {
      if (lane.number == none) return "other threads";
      return threads_.size() == 1 ? "calls" : fmt::format("thread {}", lane.number);
    }
    if (lane.group != Group::stream) return std::string(to_string(static_cast<Bar>(lane.number)));
    return lane.number == none ? "other streams" : stream_labels_.at(lane.number);
  }

  void write_lanes() {
    constexpr std::string_view groups[] = {"host", "engines", "streams", "ideal"};
    out_.key("lanes").begin_array();
    for (const auto& [lane, number] : lanes_.numbers) {
      const std::string_view group = groups[static_cast<int>(lane.group)];
      std::string heading(lane.group == Group::ideal ? "ideal, predicted" : group);
      if (devices_.size() > 1 && lane.group != Group::host) {
        heading += fmt::format(", device {}", lane.device);
      }
      out_.begin_object().field("id", number).field("group", group).field("heading", heading);
      out_.field("device", lane.device).field("label", label(lane)).end_object();
    }
    out_.end_array();
  }

  void write_sites() {
    out_.key("sites").begin_array();
    for (const Id site : sites_.keys) {
      const std::vector<Frame>& frames = site == none ? no_frames_ : trace_.sites[site].frames;
      const Frame* frame = trace_.frame(site);
      out_.begin_object().key("label");
      out_.value(frame != nullptr ? fmt::format("{}:{}", frame->file, frame->line)
                 : frames.empty() ? ""
                                  : frames.front().function);
      out_.key("lines").begin_array();
      for (const Frame& each : frames) write_anchor(each.file, each.line);
      out_.end_array().end_object();
    }
    out_.end_array();
  }

  void write_anchor(const std::string& file, int line) {
    const std::string anchor = listing_.anchor(file, line);
    if (!anchor.empty()) out_.value(anchor);
  }

  void write_pair(Id first, Id second) {
    if (operation_item(first) == missing || operation_item(second) == missing) return;
    out_.begin_array().value(operation_item(first)).value(operation_item(second)).end_array();
  }

  void write_finding(const Finding& finding) {
    const auto write_if_shown = [&](std::int64_t item) {
      if (item != missing) out_.value(item);
    };
    out_.begin_object().key("items").begin_array();
    for (const Id call : finding.calls) write_if_shown(call_item(call));
    for (const Id operation : finding.operations) write_if_shown(operation_item(operation));
    out_.end_array().key("lines").begin_array();
    write_anchor(finding.file, finding.line);
    for (const Related& related : finding.related) write_anchor(related.file, related.line);
    out_.end_array().key("races").begin_array();
    if (finding.code == Code::race) {
      for (std::size_t at = 0; at + 1 < finding.operations.size(); at += 2) {
        write_pair(finding.operations[at], finding.operations[at + 1]);
      }
    }
    out_.end_array().end_object();
  }

  json::Writer& out_;
  const Subject& subject_;
  const Listing& listing_;
  const Trace& trace_;
  const Timeline& timeline_;
  const std::map<Id, std::string> stream_labels_ = stream_labels(subject_);
  const std::vector<Frame> no_frames_;
  std::set<Id> threads_, streams_, devices_;  ///< those with lanes of their own
  Numbering<std::string_view> names_;
  Numbering<Id> sites_;
  Numbering<Lane> lanes_;
  std::vector<Id> operation_items_;
  Id items_ = 0;
  Nanos origin_ = 0;
  Nanos ideal_shift_ = 0;
};

}  // namespace

void write_run(json::Writer& out, const Subject& subject, const Listing& listing) {
  RunWriter(out, subject, listing).write();
}

}  // namespace overlab::report
