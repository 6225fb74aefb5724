#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "capture/import/api_names.h"
#include "capture/import/loose_json.h"
#include "capture/import/records.h"

namespace overlab::import {
namespace {

constexpr Nanos no_duration = -1;  // so that the slice ends before it starts

/// A pid or a tid. Tools that merge profiles tell ranks apart by words: "[TP1] 0".
struct Lane {
  Number number = absent;
  Number identity = absent;  ///< differs where the words do
};

/// The fields of one event that matter. They come in any order, so all are read before any is used.
struct Event {
  std::string category;
  std::string name;
  bool complete = false;  ///< "ph": "X", a slice with a duration
  Nanos start = 0;
  Nanos duration = no_duration;
  Lane pid;
  Number tid = absent;
  Number device = absent;
  Number bytes = 0;
  bool narrow = false;
  SyncRecord sync;
};

/// The time that a thread spent in an operator such as aten::item.
struct OperatorSpan {
  Number thread = 0;
  Nanos start = 0;
  Nanos end = 0;
  Id name = none;
};

/// Microseconds since 1970 with three decimals are too many digits for a double.
Nanos parse_microseconds(std::string_view text) {
  const char* const end = text.data() + text.size();
  if (text.find_first_of("eE") != text.npos) {
    double value = 0;
    std::from_chars(text.data(), end, value);
    return std::abs(value) * microsecond < latest_time ? std::llround(value * microsecond) : 0;
  }
  Nanos whole = 0;
  const char* next = std::from_chars(text.data(), end, whole).ptr;
  if (whole <= -latest_time / microsecond || whole >= latest_time / microsecond) return 0;
  Nanos tenths = 0;  // of a nanosecond, for rounding
  if (next != end && *next == '.') {
    for (Nanos unit = 1000; ++next != end && unit > 0; unit /= 10) tenths += (*next - '0') * unit;
  }
  return whole * microsecond + (text.starts_with('-') ? -1 : 1) * ((tenths + 5) / 10);
}

Nanos parse_duration(std::string_view text) {
  return text.find_first_of("0123456789") == text.npos ? no_duration : parse_microseconds(text);
}

class ProfileReader {
 public:
  explicit ProfileReader(Input& input) : origin_(input.origin()), in_(input) {}

  std::optional<Trace> read() && {
    bool ours = false;
    bool has_events = in_.peek() == '[';
    if (has_events) {
      read_events();
    } else {
      in_.members([&](std::string_view key) {
        ours = ours || key == "overlab_trace";
        has_events = has_events || key == "traceEvents";
        if (key == "traceEvents") return read_events();
        if (key == "deviceProperties") return objects([&] { read_device(); });
        in_.skip();
      });
    }
    if (ours) return std::nullopt;
    if (!has_events) {
      throw InputError(
          "{} is JSON, but neither an overlab trace nor a PyTorch profile: it has no traceEvents",
          origin_);
    }
    in_.expect_end();
    if (records_.calls.empty() && records_.operations.empty()) {
      throw InputError("{} holds no CUDA activity; in PyTorch, profile with ProfilerActivity.CUDA",
                       origin_);
    }
    name_operators();
    state_limits();
    return assemble(std::move(records_));
  }

 private:
  void objects(auto read_object) {
    if (in_.peek() != '[') return in_.skip();
    in_.items([&] { in_.peek() == '{' ? read_object() : in_.skip(); });
  }

  /// Writers differ on whether a number is in quotes. On ROCm a stream can be an address.
  Number number() {
    const std::string_view text = in_.scalar();
    Number value = absent;
    if (text.starts_with("0x")) return value;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }

  /// CUPTI's "none" is written as -1 or as its unsigned twin.
  Number id() {
    const Number value = number();
    return value < 0 || value == Number{none} ? absent : value;
  }

  /// A pid or a tid: 7, "7", "stream 7", or a name, which gets a number that no device has.
  Lane lane() {
    if (in_.peek() != '"') {
      const Number value = number();
      return {value, value};
    }
    const std::string_view text = in_.scalar();
    const auto hash = static_cast<Number>(std::hash<std::string_view>()(text) >> 2 | 1UL << 62);
    const std::string_view digits = text.substr(text.rfind(' ') + 1);
    const Number value = to_number<Number>(digits).value_or(hash);
    return {value, digits.size() == text.size() ? value : hash};
  }

  void read_device() {
    Number index = records_.devices.size();
    Device device;
    in_.members([&](std::string_view key) {
      if (key == "id") {
        index = number();
      } else if (key == "name") {
        device.name = in_.scalar();
      } else if (key == "numSms") {
        device.multiprocessors = static_cast<int>(std::clamp<Number>(number(), 0, 1 << 20));
      } else {
        in_.skip();
      }
    });
    records_.devices[index] = device;
  }

  void read_events() {
    objects([&] {
      Event event{.sync = {.place = {.process = absent}}};
      in_.members([&](std::string_view key) { read_field(key, event); });
      if (event.complete) add(event);
    });
  }

  void read_field(std::string_view key, Event& event) {
    // clang-format off
    if (key == "ph") event.complete = in_.scalar() == "X";
    else if (key == "cat") event.category = to_lower(in_.scalar());
    else if (key == "name") event.name = in_.scalar();
    else if (key == "ts") event.start = parse_microseconds(in_.scalar());
    else if (key == "dur") event.duration = parse_duration(in_.scalar());
    else if (key == "pid") event.pid = lane();
    else if (key == "tid") event.tid = lane().number;
    else if (key != "args" || in_.peek() != '{') in_.skip();
    else in_.members([&](std::string_view name) { read_argument(name, event); });
    // clang-format on
  }

  void read_argument(std::string_view key, Event& event) {
    // clang-format off
    if (key == "correlation") event.sync.place.correlation = id();
    else if (key == "stream") event.sync.place.stream = id();
    else if (key == "context") event.sync.place.context = id();
    else if (key == "device") event.device = id();
    else if (key == "bytes") event.bytes = std::max<Number>(number(), 0);
    else if (key == "blocks per SM") event.narrow = number() == 0;  // a fraction
    else if (key == "wait_on_stream") event.sync.record_stream = id();
    else if (key == "wait_on_cuda_event_record_corr_id") event.sync.record_correlation = id();
    else in_.skip();
    // clang-format on
  }

  void add(const Event& event) {
    const std::string_view category = event.category;
    const Nanos end = std::clamp(event.start + event.duration, -latest_time, latest_time);
    const bool is_operator = category == "cpu_op" || category == "operator";
    if (category == "cuda_runtime" || category == "cuda_driver" || category == "runtime") {
      rocm_ = rocm_ || event.name.starts_with("hip");
      records_.calls.push_back({.process = event.pid.identity,
                                .thread = event.tid,
                                .correlation = event.sync.place.correlation,
                                .start = event.start,
                                .end = end,
                                .name = records_.intern(without_version(event.name))});
    } else if (category == "cuda_sync") {
      records_.syncs.push_back(event.sync);
    } else if (category == "user_annotation" ||
               (is_operator && event.name.starts_with("ProfilerStep#"))) {
      // Old versions file each step as an operator, which would hide all the others.
      records_.ranges.push_back({event.start, end, event.name});
    } else if (is_operator) {
      operators_.push_back({event.tid, event.start, end, records_.intern(event.name)});
    } else if (category == "kernel") {
      add_operation(event, end, OperationKind::kernel).name = records_.intern(event.name);
    } else if (category == "gpu_memcpy" || category == "memcpy") {
      add_operation(event, end, direction(event.name)).host_memory = host_memory(event.name);
    } else if (category == "gpu_memset" || category == "memset") {
      add_operation(event, end, OperationKind::memset).host_memory =
          contains(event.name, "Device") ? Memory::device : host_memory(event.name);
    }
  }

  OperationRecord& add_operation(const Event& event, Nanos end, OperationKind kind) {
    Place place = event.sync.place;
    if (place.stream == absent) place.stream = event.tid;
    return records_.operations.emplace_back(
        OperationRecord{.place = place,
                        .start = event.start,
                        .end = end,
                        .bytes = static_cast<std::uint64_t>(event.bytes),
                        .device = event.device != absent ? event.device : device_of(event.pid),
                        .kind = kind,
                        .narrow = event.narrow});
  }

  /// A device's pid is its number, unless a tool has renamed it.
  Number device_of(const Lane& pid) {
    constexpr Number plain_numbers = 512;
    if (pid.identity < plain_numbers) return std::max<Number>(pid.identity, 0);
    return renamed_devices_.try_emplace(pid.identity, renamed_devices_.size()).first->second;
  }

  /// From a name such as "Memcpy HtoD (Pageable -> Device)", "CopyHostToDevice" or "Memcpy H2D".
  static OperationKind direction(std::string_view name) {
    const bool from = contains(name, "Hto") || contains(name, "HostTo") || contains(name, "H2");
    const bool to = contains(name, "toH") || contains(name, "ToHost") || contains(name, "2H");
    if (from) return to ? OperationKind::host_copy : OperationKind::upload;
    return to ? OperationKind::download : OperationKind::device_copy;
  }

  static Memory host_memory(std::string_view name) {
    if (contains(name, "Pageable")) return Memory::pageable;
    return contains(name, "Pinned") ? Memory::pinned : Memory::unknown;
  }

  /// In place of a source line, a call's site names the outermost operator that made it.
  void name_operators() {
    std::ranges::stable_sort(operators_, {}, [](const OperatorSpan& span) {
      return std::tuple(span.thread, span.start, -span.end);
    });
    std::vector<OperatorSpan> outermost;
    for (const OperatorSpan& span : operators_) {
      const bool nested = !outermost.empty() && outermost.back().thread == span.thread &&
                          span.start < outermost.back().end;
      if (!nested) outermost.push_back(span);
    }
    std::map<Id, Id> sites;
    for (CallRecord& call : records_.calls) {
      auto span = std::ranges::upper_bound(
          outermost, std::pair(call.thread, call.start), {},
          [](const OperatorSpan& each) { return std::pair(each.thread, each.start); });
      if (span == outermost.begin()) continue;
      if ((--span)->thread != call.thread || span->end <= call.start) continue;
      Trace& trace = records_.trace;
      const auto [site, added] = sites.try_emplace(span->name, trace.sites.size());
      if (added) trace.sites.push_back({{Frame{.function = trace.names[span->name]}}});
      call.site = site->second;
    }
  }

  void state_limits() {
    Trace& trace = records_.trace;
    trace.origin = Origin::pytorch;
    trace.limits = {
        "A PyTorch profile holds no addresses and no source lines, so races cannot be judged "
        "from it.",
        "Nor does it say which streams are blocking or which calls failed, so null-stream "
        "barriers and CUDA errors are not seen."};
    if (records_.operations.empty()) {
      trace.limits.emplace_back(
          "It holds calls but no kernels or copies: the device was not traced.");
    } else if (rocm_) {
      trace.limits.emplace_back(
          "On ROCm it does not say which copies were pageable, or what each wait was for.");
    } else if (records_.syncs.empty()) {
      trace.limits.emplace_back(
          "It does not say what each wait was for; the profiler's enable_cuda_sync_events option "
          "adds that.");
    }
  }

  std::string origin_;
  LooseJson in_;
  Records records_;
  std::vector<OperatorSpan> operators_;
  std::map<Number, Number> renamed_devices_;
  bool rocm_ = false;
};

}  // namespace

std::optional<Trace> read_pytorch(Input& input) { return ProfileReader(input).read(); }

}  // namespace overlab::import
