#include <fmt/core.h>

#include <algorithm>

#include "judge/rules/rules.h"

namespace overlab::analysis {
namespace {

constexpr std::size_t most_related = 5;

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

Finding describe_race(const Window& window, const Need& need, const Findings& findings) {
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

struct Group {
  Finding finding;
  std::vector<Line> others;
  Id last_second = none;
};

}  // namespace

void find_races(const Scope& scope, Findings& findings) {
  const Window& window = scope.window;
  std::map<std::pair<Line, bool>, Group> groups;
  for (const Need& need : window.needs) {
    if (need.met || window.is_release(need.second)) continue;
    const bool noticed = window.operation_of(need.second)->noticed;
    const Id shown = noticed ? need.first : need.second;
    const Line line = findings.line_of(window.site_of(shown), window.call_of(shown).name);
    auto [found, added] = groups.try_emplace({line, need.certain});
    Group& group = found->second;
    if (added) group.finding = describe_race(window, need, findings);
    if (!added && group.last_second != need.second) ++group.finding.count;
    group.last_second = need.second;

    const Id site = window.site_of(need.first);
    const Line other = findings.line_of(site, window.call_of(need.first).name);
    if (!noticed && group.others.size() < most_related &&
        std::ranges::find(group.others, other) == group.others.end()) {
      const auto place = group.finding.related.begin() + std::ssize(group.others);
      group.finding.related.insert(
          place, findings.related(site, fmt::format("the {} that has to finish first",
                                                    describe(window, need.first))));
      group.others.push_back(other);
    }
    if (window.operation_of(need.first) != nullptr) {
      mark(group.finding.operations, window.graph.nodes[need.first].operation);
      mark(group.finding.operations, window.graph.nodes[need.second].operation);
    }
  }
  for (auto& [key, group] : groups) findings.add(key.first, std::move(group.finding));
}

}  // namespace overlab::analysis
