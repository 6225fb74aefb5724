#include <algorithm>
#include <deque>

#include "report/dependencies.h"
#include "report/html_parts.h"
#include "report/html_relations.h"
#include "report/style.h"
#include "report/timeline.h"
#include "report/wording.h"

namespace overlab::report {
namespace {

constexpr std::size_t most_thread_lanes = 6;
constexpr std::size_t most_stream_lanes = 20;
constexpr std::int64_t missing = ItemNumbers::missing;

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

enum class Group : std::uint8_t { program, host, engine, stream, ideal };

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

/// For a stream that has records or waits, but no operation.
std::string idle_stream_label(const Stream& stream) {
  return stream.kind == StreamKind::legacy ? "null stream" : "idle stream";
}

/// An `Item` of web/model.js.
struct Item {
  Interval time;
  Bar bar = Bar::call;
  std::string_view name;
  Id site = none;
  Lane lane;
  std::int64_t stream = missing;  ///< in the page's table of streams
  std::int64_t call = missing;
  std::uint64_t bytes = 0;
};

/// A phase or a named range: its item, and the items of its calls.
struct Section {
  Id item = 0;
  Id first_call = 0;
  Id end_call = 0;
};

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
    const std::vector<Section> phases = write_phases();
    const std::vector<Section> ranges = write_ranges();
    out_.end_array();
    write_sections("phases", phases);
    write_sections("ranges", ranges);
    out_.field("shownPhase", subject_.analysis.shown_phase);
    write_streams();
    write_lanes();
    write_sites();
    out_.key("names").begin_array();
    for (const std::string_view name : names_.keys) out_.value(printable(name, {.unicode = true}));
    out_.end_array();
    write_relations(out_, subject_, listing_, numbers_);
    out_.end_object();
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
      } else if (numbers_.of_call(operation.call) != missing) {
        origin_ = std::min(origin_, trace_.calls[operation.call].start);
      }
    }
    std::vector<Nanos> starts;
    for (const IdealBar& bar : timeline_.ideal) starts.push_back(bar.start);
    std::ranges::sort(starts);
    ideal_shift_ = main_start - (earlier < starts.size() ? starts[earlier] : 0);
  }

  Id write_item(const Item& item) {
    const auto [start, end] = item.time;
    out_.value(start - origin_).value(end - start).value(static_cast<int>(item.bar));
    out_.value(names_.of(item.name)).value(sites_.of(item.site)).value(lanes_.of(item.lane));
    out_.value(item.stream).value(item.call).value(item.bytes);
    return items_++;
  }

  std::int64_t stream_number(Id device, Id stream) {
    return stream == none ? missing : static_cast<std::int64_t>(used_streams_.of({device, stream}));
  }

  /// The stream in which the graph draws a call: a record's, or that of an operation with no times.
  Id stream_of(const Call& call) const {
    if (is_step_of_stream(trace_, call)) return call.stream;
    if (call.operation_count == 0 || trace_.operations[call.first_operation].timed) return none;
    return trace_.operations[call.first_operation].stream;
  }

  void write_calls() {
    std::vector<bool> waits(trace_.calls.size());
    for (const Id id : timeline_.host_waits) waits[id] = true;
    for (Id id = timeline_.first_call; id < timeline_.end_call; ++id) {
      const Call& call = trace_.calls[id];
      write_item({.time = {call.start, call.end},
                  .bar = waits[id] ? Bar::wait : Bar::call,
                  .name = trace_.name(call.name),
                  .site = call.site,
                  .lane = {Group::host, 0, threads_.contains(call.thread) ? call.thread : none},
                  .stream = stream_number(none, stream_of(call))});
    }
  }

  void write_operations() {
    for (const Id id : timeline_.operations) {
      const Operation& operation = trace_.operations[id];
      const Bar bar = bar_of(operation.kind);
      const bool moves_bytes = bar != Bar::kernel && bar != Bar::host_work;
      numbers_.operations[id] =
          write_item({.time = {operation.start, operation.end},
                      .bar = bar,
                      .name = label_of(operation, trace_),
                      .site = operation.site,
                      .lane = {Group::engine, operation.device, static_cast<Id>(bar)},
                      .stream = stream_number(operation.device, operation.stream),
                      .call = numbers_.of_call(operation.call),
                      .bytes = moves_bytes ? operation.amount : 0});
    }
  }

  void write_migrations() {
    for (const Migration& migration : trace_.migrations) {
      write_item({.time = {migration.start, migration.end},
                  .bar = Bar::migration,
                  .name = label_of(migration),
                  .lane = {Group::engine, migration.device, static_cast<Id>(Bar::migration)},
                  .bytes = migration.bytes});
    }
  }

  void write_ideal() {
    for (const IdealBar& ideal : timeline_.ideal) {
      const Bar bar = bar_of(ideal.kind);
      devices_.insert(ideal.device);
      write_item({.time = {ideal_shift_ + ideal.start, ideal_shift_ + ideal.end},
                  .bar = bar,
                  .name = ideal.name.empty() ? to_string(bar) : ideal.name,
                  .lane = {Group::ideal, ideal.device, static_cast<Id>(bar)}});
    }
  }

  Section write_section(Bar bar, std::string_view name, Interval time, Id first_call, Id end_call) {
    const Lane lane{Group::program, 0, static_cast<Id>(bar)};
    return {write_item({.time = time, .bar = bar, .name = name, .lane = lane}),
            first_call - timeline_.first_call, end_call - timeline_.first_call};
  }

  std::vector<Section> write_phases() {
    const std::vector<ProgramPhase>& phases = subject_.analysis.phases;
    if (phases.size() < 2) return {};
    const std::vector<Interval> times = phase_intervals(subject_);
    std::vector<Section> sections;
    for (std::size_t at = 0; at < phases.size(); ++at) {
      const ProgramPhase& phase = phases[at];
      const std::string& name =
          phase_names_.emplace_back(fmt::format("{} ({})", phase.name, to_string(phase.role)));
      sections.push_back(
          write_section(Bar::phase, name, times[at], phase.first_call, phase.end_call));
    }
    return sections;
  }

  /// A trace knows a range only by its calls. Outer ranges come first, to get the upper rows.
  std::vector<Section> write_ranges() {
    std::vector<const NamedRange*> ranges;
    for (const NamedRange& range : trace_.ranges) {
      if (range.first_call < range.end_call && numbers_.of_call(range.first_call) != missing &&
          numbers_.of_call(range.end_call - 1) != missing) {
        ranges.push_back(&range);
      }
    }
    std::ranges::stable_sort(ranges, std::greater(), &NamedRange::end_call);
    std::vector<Section> sections;
    for (const NamedRange* range : ranges) {
      const Nanos start = trace_.calls[range->first_call].start;
      const Interval time{start, std::max(start, trace_.calls[range->end_call - 1].end)};
      sections.push_back(
          write_section(Bar::range, range->name, time, range->first_call, range->end_call));
    }
    return sections;
  }

  void write_sections(std::string_view key, const std::vector<Section>& sections) {
    out_.key(key).begin_array();
    for (const Section& section : sections) {
      out_.begin_object().field("item", section.item).field("firstCall", section.first_call);
      out_.field("endCall", section.end_call).end_object();
    }
    out_.end_array();
  }

  /// A call's stream has no device here, and no lane.
  void write_streams() {
    out_.key("streams").begin_array();
    for (const auto& [device, stream] : used_streams_.keys) {
      const auto named = stream_labels_.find(stream);
      const Lane lane{Group::stream, device, streams_.contains(stream) ? stream : none};
      out_.begin_object().field("id", stream);
      out_.field("label", named != stream_labels_.end()
                              ? named->second
                              : idle_stream_label(trace_.streams[stream]));
      out_.field("lane", device == none ? missing : static_cast<std::int64_t>(lanes_.of(lane)));
      out_.end_object();
    }
    out_.end_array();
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
    constexpr std::string_view groups[] = {"program", "host", "engines", "streams", "ideal"};
    out_.key("lanes").begin_array();
    for (const auto& [lane, number] : lanes_.numbers) {
      const std::string_view group = groups[static_cast<int>(lane.group)];
      std::string heading(lane.group == Group::ideal ? "ideal, predicted" : group);
      if (devices_.size() > 1 && lane.group > Group::host) {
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
      for (const Frame& each : frames) write_anchor(out_, listing_, each.file, each.line);
      out_.end_array().end_object();
    }
    out_.end_array();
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
  Numbering<std::pair<Id, Id>> used_streams_;  ///< by device and stream
  std::deque<std::string> phase_names_;
  ItemNumbers numbers_{subject_};
  Id items_ = 0;
  Nanos origin_ = 0;
  Nanos ideal_shift_ = 0;
};

}  // namespace

void write_run(json::Writer& out, const Subject& subject, const Listing& listing) {
  RunWriter(out, subject, listing).write();
}

}  // namespace overlab::report
