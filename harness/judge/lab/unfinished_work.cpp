#include <fmt/core.h>

#include <utility>

#include "judge/lab/lab.h"

namespace overlab::analysis {
namespace {

/// The last wait or sleep of the round: what was meant to be its join.
void relate_join(const Scope& round, Id device, const Findings& findings, Finding& finding) {
  for (Id id = round.window.end_call; id-- > round.window.first_call;) {
    const Call& call = round.trace.calls[id];
    switch (call.kind) {
      case CallKind::sleep:
        finding.related.push_back(findings.related(call.site, "sleeping is not waiting"));
        return;
      case CallKind::device_sync:
        if (call.device != device) {
          finding.related.push_back(findings.related(
              call.site,
              fmt::format("this waits only for device {}, the current one", call.device)));
          finding.help = "wait for every stream, or make each device current and wait for it";
          return;
        }
        [[fallthrough]];
      case CallKind::stream_query:
      case CallKind::event_query:
      case CallKind::stream_sync:
      case CallKind::event_sync:
        finding.related.push_back(findings.related(
            call.site, call.outcome == Outcome::not_ready ? "this query found work still running"
                                                          : "this wait does not cover it"));
        return;
      default:
        break;
    }
  }
}

}  // namespace

void find_unfinished_work(const Scope& round, Findings& findings) {
  const Window& window = round.window;
  std::vector<Id> running;
  bool matters = false;
  for (Id node = 0; node < window.size(); ++node) {
    if (window.operation_of(node) == nullptr || window.guaranteed_order.ever_known(node)) continue;
    if (round.counts[node] && !std::exchange(matters, true)) running.clear();
    if (round.counts[node] == matters) running.push_back(node);
  }
  if (running.empty()) return;

  // One missing join is one cause, shown at the last thing that it leaves running.
  const Id last = running.back();
  const Id site = window.site_of(last);
  Finding finding =
      findings.at(site, Code::unfinished_work, matters ? Severity::error : Severity::warning);
  const auto line_of = [&](Id node) { return findings.line_of(window.site_of(node), none); };
  finding.count = std::ranges::count(running, line_of(last), line_of);
  const Operation& operation = *window.operation_of(last);
  finding.message =
      fmt::format("run returns before the host knows that this {}{} has finished",
                  describe(round.trace, operation), on_device(round.trace, operation));
  finding.help = "before returning, wait for every stream that has work, or for the device";
  relate_join(round, operation.device, findings, finding);
  for (const Id node : running) mark(finding.operations, window.graph.nodes[node].operation);
  findings.add(line_of(last), std::move(finding));
}

void find_abandoned_waits(const Inquiry& inquiry, Findings& findings) {
  const Probe* probe = inquiry.run.probe(Probe::Kind::slow_device);
  if (probe == nullptr) return;
  for (const Probe::Lapse& lapse : probe->lapses) {
    Finding finding = findings.at(lapse.site, Code::unfinished_work, Severity::error);
    finding.message = "the wait for this work gives up after a while, whether or not it is done";
    finding.help = "wait with no limit, or follow the last try with a call that synchronises";
    finding.detail = lapse.detail;
    findings.add(findings.line_of(lapse.site, none), std::move(finding));
  }
}

}  // namespace overlab::analysis
