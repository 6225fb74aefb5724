#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "judge/rules/by_line.h"
#include "judge/rules/rules.h"

namespace overlab::analysis {
namespace {

/// The runtime says cudaErrorIllegalAddress where the driver says CUDA_ERROR_ILLEGAL_ADDRESS.
bool mentions(std::string_view error, std::string_view word) {
  std::string plain;
  for (const char c : error) {
    if (c != '_') plain += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return plain.find(word) != std::string::npos;
}

std::string help_for(std::string_view call, std::string_view error) {
  if (is_sticky(error)) {
    return "work submitted earlier went wrong on the device; compute-sanitizer shows where";
  }
  if (const std::string_view fix = machine_fix(error); !fix.empty()) return std::string(fix);
  if (mentions(call, "memcpy") && mentions(call, "batch")) {
    return "a batch needs a stream that you created and that is not being captured, and for each "
           "copy valid pointers, a size above 0 and a srcAccessOrder";
  }
  if (mentions(error, "captureisolation")) {
    return "this stream was never forked into the capture: have it wait, before its work, for an "
           "event that was recorded in a capturing stream";
  }
  if (mentions(call, "begincapture") && mentions(error, "captureunsupported")) {
    return "the null stream cannot be captured; begin the capture on a stream that you created";
  }
  if (mentions(error, "capture")) {
    return "a stream that is being captured takes only asynchronous work, and every stream that "
           "forks from it must join it again before the capture ends";
  }
  if (mentions(call, "graphlaunch") && mentions(error, "invalidvalue")) {
    return "the graph was never instantiated, or has been destroyed since";
  }
  if (mentions(call, "elapsedtime") && mentions(error, "handle")) {
    return "both events must be alive, recorded on one device, and made without "
           "cudaEventDisableTiming";
  }
  if (mentions(error, "handle") || mentions(error, "contextisdestroyed")) {
    return "the stream or event was never created, has been destroyed, or belongs to another "
           "device";
  }
  if (mentions(call, "launch") && mentions(error, "invalid")) {
    return "a launch needs at least one block, and 1 to 1024 threads in each; it reports errors "
           "only through cudaGetLastError";
  }
  if (mentions(call, "free") || mentions(call, "unregister")) {
    return "pass the very pointer that was allocated or registered, once, to the call that "
           "matches, such as cudaFreeHost for cudaMallocHost; set one that may stay unused to "
           "nullptr";
  }
  if (mentions(call, "memcpy") || mentions(call, "memset")) {
    return "check the pointers and the direction, that neither buffer has been freed, and that the "
           "size is in bytes and fits what was allocated or registered";
  }
  return "check what this call returns, and the arguments that it is given";
}

/// The device of the call's stream, where the call failed because that is not the current one.
std::optional<Id> foreign_device(const Trace& trace, const Call& call) {
  if (call.stream == none || !mentions(trace.name(call.name), "launch") ||
      !mentions(trace.name(call.error), "handle")) {
    return std::nullopt;
  }
  const Id device = trace.streams[call.stream].device;
  return device != call.device ? std::optional(device) : std::nullopt;
}

const std::string& library_behind(const Trace& trace, const Call& call) {
  static const std::string no_library;
  return call.site == none ? no_library : trace.sites[call.site].library;
}

void describe_error(const Trace& trace, const Call& call, Finding& finding) {
  const std::string_view name = trace.name(call.name);
  if (call.in_host_function) {
    finding.message = fmt::format("{} is called from a host function, which CUDA forbids", name);
    finding.help = "let the host function only hand work on; make CUDA calls from your own thread";
    return;
  }
  const std::string_view error = trace.name(call.error);
  finding.message = fmt::format("{} failed{}{}", mentions(name, "launchkernel") ? "a launch" : name,
                                error.empty() ? "" : " with ", error);
  finding.help = help_for(name, error);
  if (const std::string& library = library_behind(trace, call); !library.empty()) {
    finding.message += fmt::format(", inside {}", library);
  }
  if (const std::optional<Id> device = foreign_device(trace, call)) {
    finding.message += fmt::format(": its stream belongs to device {}, and device {} is current",
                                   *device, call.device);
    finding.help =
        "a stream belongs to the device that was current when it was created: call cudaSetDevice "
        "before creating it, and again before each launch on it";
  }
}

void describe_stale_use(const Inquiry& inquiry, StaleUse stale, const Findings& findings,
                        Finding& finding) {
  const Call& destruction = inquiry.trace.calls[stale.destruction];
  finding.message += fmt::format(": its {} has been destroyed",
                                 destruction.kind == CallKind::stream_destroy ? "stream" : "event");
  finding.help = "destroy it once, after its last use; a wrapper that is copied destroys it twice";
  finding.help += inquiry.policy.stale_handle_help;
  finding.related.insert(finding.related.begin(),
                         findings.related(destruction.site, "destroyed here"));
}

void describe_early_read(const Trace& trace, const Call& call, Finding& finding) {
  finding.message = fmt::format(
      "{} failed with cudaErrorNotReady, and gave no time: the device had not reached both events",
      trace.name(call.name));
  finding.help =
      "wait for both events first, with cudaEventSynchronize or a wait for their streams";
}

/// Libraries probe with calls that may fail, and so may a program.
bool only_probes(const Trace& trace, const Call& call) {
  const std::string_view error = trace.name(call.error);
  const std::string_view name = trace.name(call.name);
  const bool in_library = !library_behind(trace, call).empty() && !mentions(name, "launch");
  return !call.in_host_function && call.kind == CallKind::other && !is_sticky(error) &&
         !mentions(error, "capture") &&
         (mentions(name, "get") || mentions(error, "already") || in_library);
}

/// As a process ends, the runtime and libraries release what the driver may have released already.
bool is_part_of_exit(const Trace& trace, Id id) {
  const Call& call = trace.calls[id];
  const std::string_view name = trace.name(call.name);
  const bool by_driver = name.starts_with("cu") && !name.starts_with("cuda");
  const bool after_the_work = !trace.operations.empty() && (trace.operations.back().call == none ||
                                                            trace.operations.back().call < id);
  const bool releases =
      std::ranges::any_of(std::array{"free", "destroy", "release", "unload", "ctx"},
                          [&](const char* word) { return mentions(name, word); });
  return after_the_work && releases && trace.frame(call.site) == nullptr &&
         !is_sticky(trace.name(call.error)) && (by_driver || !library_behind(trace, call).empty());
}

Severity severity_of_failure(const Inquiry& inquiry, const Call& call) {
  const Trace& trace = inquiry.trace;
  if (only_probes(trace, call)) return Severity::note;
  const bool cleans_up =
      !call.in_host_function && !is_sticky(trace.name(call.error)) &&
      std::ranges::any_of(std::array{"free", "destroy", "unregister", "reset"},
                          [&](const char* word) { return mentions(trace.name(call.name), word); });
  return cleans_up ? inquiry.policy.failed_clean_up : Severity::error;
}

/// In the phase's calls before `end`. Returns whether an error has made every later call fail.
bool find_errors_in(const Inquiry& inquiry, const Phase& phase, Id end, StaleUse stale,
                    Findings& findings) {
  const Trace& trace = inquiry.trace;
  const Id first = phase.first_call;
  ByLine found(trace, findings);
  bool context_lost = false;
  // A graph whose capture failed in one phase of a lab is launched in a later one.
  bool capture_failed =
      std::any_of(trace.calls.begin(), trace.calls.begin() + first,
                  [&](const Call& call) { return mentions(trace.name(call.error), "capture"); });
  for (Id id = first; id < end && !context_lost; ++id) {
    const Call& call = trace.calls[id];
    if (call.outcome != Outcome::failed && !call.in_host_function) continue;
    const std::string_view error = trace.name(call.error);
    if (trace.fault && is_sticky(error)) {  // it has a finding of its own
      context_lost = true;
      continue;
    }
    // CUDA has shut down before a static destructor ran.
    if (mentions(error, "unloading") || mentions(error, "deinitialized")) continue;
    if (is_part_of_exit(trace, id)) continue;
    if (inquiry.run.jobs[phase.job].may_fail && mentions(trace.name(call.name), "launchkernel"))
      continue;
    // One mistake spoils a capture; the calls that then fail only repeat the news.
    if (capture_failed &&
        (mentions(error, "captureinvalidated") || mentions(trace.name(call.name), "graph"))) {
      continue;
    }
    capture_failed |= mentions(error, "capture");

    found.note(id, Code::cuda_error, severity_of_failure(inquiry, call), [&](Finding& finding) {
      describe_error(trace, call, finding);
      if (id == stale.use) describe_stale_use(inquiry, stale, findings, finding);
    });
    context_lost = is_sticky(error);
  }
  for (const Id id : unanswered_time_reads(trace, first, end)) {
    found.note(id, Code::cuda_error, inquiry.policy.early_time_read,
               [&](Finding& finding) { describe_early_read(trace, trace.calls[id], finding); });
  }
  std::move(found).report();
  return context_lost;
}

}  // namespace

bool is_sticky(std::string_view error) {
  constexpr std::array words = {"illegal",       "launchfail",         "misaligned",
                                "assert",        "launchtimeout",      "invalidpc",
                                "hardwarestack", "invalidaddressspace"};
  return !mentions(error, "illegalstate") &&
         std::ranges::any_of(words, [&](const char* word) { return mentions(error, word); });
}

StaleUse first_stale_use(const Trace& trace) {
  std::map<Id, Id> streams, events;  // the call that destroyed each
  for (Id id = 0; id < trace.calls.size(); ++id) {
    const Call& call = trace.calls[id];
    if (call.outcome != Outcome::failed) {
      if (call.kind == CallKind::stream_destroy && call.stream != none) streams[call.stream] = id;
      if (call.kind == CallKind::event_destroy && call.event != none) events[call.event] = id;
    } else if (streams.contains(call.stream)) {
      return {id, streams[call.stream]};
    } else if (events.contains(call.event) && mentions(trace.name(call.name), "event")) {
      return {id, events[call.event]};
    }
  }
  return {};
}

std::vector<Id> unanswered_time_reads(const Trace& trace, Id first, Id end) {
  std::vector<Id> unanswered;
  std::map<std::pair<Id, Id>, std::vector<Id>> asking;  // by the later event, then the earlier
  for (Id id = first; id < end; ++id) {
    const Call& call = trace.calls[id];
    if (call.kind == CallKind::event_record || call.kind == CallKind::device_record) {
      // What is read from now on is another time.
      auto pair = asking.lower_bound({call.event, 0});
      for (; pair != asking.end() && pair->first.first == call.event; pair = asking.erase(pair)) {
        unanswered.insert(unanswered.end(), pair->second.begin(), pair->second.end());
      }
    } else if (call.kind == CallKind::event_query && mentions(trace.name(call.name), "elapsed")) {
      if (call.outcome == Outcome::not_ready) asking[{call.event, call.other_event}].push_back(id);
      if (call.outcome == Outcome::ok) asking.erase({call.event, call.other_event});
    }
  }
  // A loop that was still asking when the program was stopped might have got its answer.
  if (!trace.was_cut_short()) {
    for (const auto& [events, reads] : asking) {
      unanswered.insert(unanswered.end(), reads.begin(), reads.end());
    }
  }
  std::ranges::sort(unanswered);
  return unanswered;
}

void find_call_errors(const Inquiry& inquiry, Findings& findings) {
  if (!findings.unjudged().empty() || has_stray_access(inquiry.trace)) return;
  const StaleUse stale = first_stale_use(inquiry.trace);
  const Id last_judged = inquiry.policy.stops_at_failure ? stale.use : none;
  for (const Phase& phase : inquiry.run.phases) {
    if (phase.kind == PhaseKind::control || phase.kind == PhaseKind::witness) continue;
    if (last_judged < phase.first_call) return;
    const Id end = last_judged < phase.end_call ? last_judged + 1 : phase.end_call;
    if (find_errors_in(inquiry, phase, end, stale, findings)) return;
  }
}

}  // namespace overlab::analysis
