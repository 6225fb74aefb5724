#include "judge/rules/race_wording.h"

#include <fmt/core.h>

#include "base/text.h"
#include "judge/rules/rules.h"
#include "model/footprint.h"

namespace overlab::analysis {
namespace {

/// The latest cudaStreamWaitEvent between a need's two sides whose event follows the first.
const Call* stream_wait_between(const Window& window, const Need& need) {
  for (Id node = need.second; node-- > need.first;) {
    for (const model::Edge& edge : window.graph.edges_into(node)) {
      if (edge.cause == model::Cause::event && window.precedence.ordered(need.first, edge.from)) {
        return &window.call_of(node);
      }
    }
  }
  return nullptr;
}

std::string help_for(const Window& window, const Need& need, const Findings& findings) {
  const Operation* first = window.operation_of(need.first);
  const Operation& second = *window.operation_of(need.second);
  if (second.kind == OperationKind::host_work) {
    if (const Call* wait = stream_wait_between(window, need)) {
      return fmt::format(
          "the wait at {} holds back only a stream, and it is the host that touches the buffer: "
          "use cudaEventSynchronize",
          findings.where(wait->site));
    }
    return "wait for that work, with an event recorded after it, before the host touches the "
           "buffer; or give each chunk its own";
  }
  if (first != nullptr && first->call == second.call &&
      second.source_order != SourceOrder::unbatched) {
    return "the copies of one batch run in any order: put the second into a later batch";
  }
  const auto is_on = [&](const Operation* operation, StreamKind kind) {
    return operation != nullptr && operation->stream != none &&
           window.trace.streams[operation->stream].kind == kind;
  };
  if ((is_on(first, StreamKind::legacy) && is_on(&second, StreamKind::non_blocking)) ||
      (is_on(first, StreamKind::non_blocking) && is_on(&second, StreamKind::legacy))) {
    const std::string help =
        "the null stream and a non-blocking stream do not wait for each other: put both on one "
        "stream";
    const std::string_view name = window.trace.name(window.call_of(need.first).name);
    const bool seems_to_wait = name.starts_with("cudaMem") && name.find("Async") == name.npos;
    return seems_to_wait ? fmt::format("{} may return before its work is done, and {}", name, help)
                         : help;
  }
  return need.flow ? "put both on one stream, or record an event after the first and make the "
                     "second's stream wait for it"
                   : "give each chunk its own bytes, or wait for an event recorded after the "
                     "earlier use before reusing them";
}

/// The host's latest wait between the two sides, which was for something else.
const Call* host_wait_between(const Window& window, const Need& need) {
  for (Id id = window.graph.nodes[need.second].call; id-- > window.graph.nodes[need.first].call;) {
    const Call& call = window.trace.calls[id];
    const bool waits = call.kind == CallKind::stream_sync || call.kind == CallKind::event_sync ||
                       call.kind == CallKind::device_sync;
    if (waits && call.outcome == Outcome::ok) return &call;
  }
  return nullptr;
}

Finding describe_host_access(const Window& window, const Need& need, const Findings& findings) {
  Finding finding = findings.at(window.site_of(need.second), Code::race, Severity::error);
  const std::string work = fmt::format("the {} at {}", describe(window, need.first),
                                       findings.where(window.site_of(need.first)));
  finding.message =
      need.flow ? fmt::format("the host reads what {} writes, but has not waited for it", work)
                : fmt::format("the host overwrites bytes that {} may still be using", work);
  finding.help =
      "wait first, with cudaStreamSynchronize on its stream, or cudaEventSynchronize on an event "
      "recorded after it";
  if (window.observed_order.known_before(need.first, window.graph.nodes[need.second].call)) {
    const Call& call = window.trace.calls[window.observed_order.learnt_by(need.first)];
    finding.severity = Severity::warning;
    finding.help =
        fmt::format("{} at {} happens to wait, but CUDA does not promise it: {}",
                    window.trace.name(call.name), findings.where(call.site), finding.help);
  } else if (const Call* wait = host_wait_between(window, need)) {
    finding.help = fmt::format("the wait at {} does not cover that work: {}",
                               findings.where(wait->site), finding.help);
  } else if (stream_wait_between(window, need) != nullptr) {
    finding.help = help_for(window, need, findings);
  }
  return finding;
}

std::string amount_of(std::uint64_t bytes, std::uint8_t element) {
  if (element > 1 && bytes % element == 0) return count_of(bytes / element, "element");
  return count_of(bytes, "byte");
}

Finding describe_overrun(const Window& window, const Overrun& overrun, const Findings& findings) {
  Finding finding = findings.at(window.site_of(overrun.kernel), Code::race, Severity::error);
  finding.message = fmt::format(
      "this launch {} {} {} its segment, into the {} {}'s", overrun.writes ? "writes" : "reads",
      amount_of(overrun.bytes, overrun.element), overrun.past_the_end ? "past" : "before",
      overrun.past_the_end ? "next" : "previous", overrun.into_another_stream ? "stream" : "chunk");
  finding.help =
      "give the kernel its own segment's start and length, and have each thread check its index "
      "against that, not against the whole array";
  if (!overrun.writes) {
    finding.help =
        "if it needs those elements, as a stencil does, submit the work that writes them first, "
        "and "
        "make its stream wait for an event recorded after that. If not, " +
        finding.help;
  }
  return finding;
}

Finding describe_unordered(const Window& window, const Need& need, const Findings& findings) {
  const Severity severity = need.certain ? Severity::error : Severity::warning;
  const Id first_site = window.site_of(need.first);
  const std::string first = describe(window, need.first);
  if (window.operation_of(need.second)->noticed) {
    Finding finding = findings.at(first_site, Code::race, severity);
    finding.message =
        fmt::format("the host changes the source of this {} while it may still be running", first);
    finding.help = help_for(window, need, findings);
    return finding;
  }
  Finding finding = findings.at(window.site_of(need.second), Code::race, severity);
  if (window.operation_of(need.first) == nullptr) {
    finding.message = fmt::format(
        "{}this {} uses memory that the stream-ordered allocation at {} may not have made yet",
        need.certain ? "" : "possible race: ", describe(window, need.second),
        findings.where(first_site));
    finding.help =
        "allocate on the stream that uses the memory, or make that stream wait for an event "
        "recorded after the allocation";
    return finding;
  }
  finding.message = fmt::format(
      need.flow ? fmt::runtime("{}this {} {} what the {} at {} writes, but nothing makes it wait")
                : fmt::runtime("{}this {} {} bytes that the {} at {} may still be using"),
      need.certain ? "" : "possible race: ", describe(window, need.second),
      need.flow ? (need.certain ? "reads" : "may read")
                : (need.certain ? "overwrites" : "may overwrite"),
      first, findings.where(first_site));
  finding.help = help_for(window, need, findings);
  if (!need.certain) finding.detail = "A kernel's bytes are guessed from its pointer arguments.";
  return finding;
}

/// "bytes 8 to 15", or "byte 8".
std::string bytes_within(const Buffer& buffer, ByteRange bytes) {
  const std::uint64_t first = bytes.begin - buffer.bytes.begin;
  if (bytes.size() == 1) return fmt::format("byte {}", first);
  return fmt::format("bytes {} to {}", first, first + bytes.size() - 1);
}

void name_buffer(const Clash& clash, const Findings& findings, Race& race) {
  const Buffer& buffer = *clash.buffer;
  const std::string bytes = bytes_within(buffer, clash.bytes);
  if (!buffer.variable.empty()) {
    race.finding.message += fmt::format(" ({} of {})", bytes, buffer.variable);
    return;
  }
  const Related allocation =
      findings.related(buffer.site, fmt::format("the buffer, of {} bytes", buffer.bytes.size()));
  if (allocation.line == 0) return;
  race.finding.message += fmt::format(" ({} of the buffer from line {})", bytes, allocation.line);
  race.buffer = allocation;
}

bool updates_in_place(const Window& window, Id node, ByteRange bytes) {
  const Operation& operation = *window.operation_of(node);
  const auto has = [&](AccessKind kind) {
    return std::ranges::any_of(operation.accesses, [&](const Access& access) {
      return access.kind == kind && model::touches(access, bytes);
    });
  };
  return operation.kind == OperationKind::kernel && has(AccessKind::read) && has(AccessKind::write);
}

/// Whether one side updates a word or two atomically that the other uses too, as with a flag.
bool may_signal(const Operation& one, const Operation& other) {
  constexpr std::uint64_t largest_flag = 16;
  return std::ranges::any_of(one.accesses, [&](const Access& flag) {
    const auto uses_it = [&](const Access& access) {
      return model::touches(access, flag.extent());
    };
    return flag.kind == AccessKind::atomic && flag.extent().size() <= largest_flag &&
           std::ranges::any_of(other.accesses, uses_it);
  });
}

}  // namespace

Race describe_race(const Window& window, const Need& need, const Policy& policy,
                   const Findings& findings) {
  const Operation& second = *window.operation_of(need.second);
  std::optional<Clash> clash = clash_of(window, need);
  const bool measured =
      clash && (second.provenance == Provenance::measured ||
                window.operation_of(need.first)->provenance == Provenance::measured);
  Race race{.culprit = second.noticed ? need.first : need.second};
  if (is_host_access(second)) {
    race.finding = describe_host_access(window, need, findings);
  } else if (const auto overrun = measured ? overrun_behind(window, need, *clash) : std::nullopt) {
    race = {overrun->kernel, describe_overrun(window, *overrun, findings), overrun->writes};
    const Operation& copy = window.trace.operations[overrun->copy];
    race.segment = findings.related(
        copy.site, fmt::format("its segment is what this {} copies", describe(window.trace, copy)));
  } else {
    race.finding = describe_unordered(window, need, findings);
    const Operation* const first = window.operation_of(need.first);
    if (measured && (may_signal(*first, second) || may_signal(second, *first))) {
      race.finding.detail =
          "The two share a word that one updates atomically. If they signal each other through "
          "it, overlab cannot see that order.";
    }
    if (measured && updates_in_place(window, need.first, clash->bytes) &&
        updates_in_place(window, need.second, clash->bytes)) {
      race.finding.help =
          "both update the same bytes: give each its own, use an atomic function such as "
          "atomicAdd, "
          "or make the second's stream wait for an event recorded after the first";
    }
  }
  for (const Id node : {need.first, need.second}) {
    const Call& call = window.call_of(node);
    const bool is_new = node == need.first || call.site != window.call_of(need.first).site;
    if (call.kind == CallKind::graph_launch && is_new && !policy.has_plan) {
      race.finding.related.push_back(
          findings.related(call.site, "a graph with it is launched here"));
    }
  }
  if (clash && clash->buffer && !policy.has_plan) name_buffer(*clash, findings, race);
  return race;
}

}  // namespace overlab::analysis
