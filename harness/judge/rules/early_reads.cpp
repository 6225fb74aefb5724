// The driver reads a small upload's source during the call if the upload's own stream is idle. It
// does not look behind the null stream's barrier, though CUDA promises that order.
#include <fmt/core.h>

#include "judge/rules/by_line.h"
#include "judge/rules/rules.h"

namespace overlab::analysis {
namespace {

constexpr std::uint64_t largest_read_at_once = 24 << 10;

bool is_small_async_upload(const Window& window, Id node) {
  const Operation* operation = window.operation_of(node);
  return operation != nullptr && window.call_of(node).kind == CallKind::submit &&
         operation->kind == OperationKind::upload && operation->host_memory == Memory::pinned &&
         operation->amount <= largest_read_at_once;
}

/// Whether `writer` comes before the last work in the upload's stream, or an event that the stream
/// has waited for since.
bool own_stream_covers(const Window& window, Id writer, Id upload) {
  const auto covers = [&](Id node) {
    return node == writer || (node > writer && window.precedence.ordered(writer, node));
  };
  for (Id node = upload; node != none && node > writer;) {
    Id previous = none;
    for (const model::Edge& edge : window.graph.edges_into(node)) {
      if (edge.cause == model::Cause::event && covers(edge.from)) return true;
      if (edge.cause == model::Cause::stream) previous = edge.from;
    }
    if (previous != none && window.call_of(previous).operation_count > 0) return covers(previous);
    node = previous;
  }
  return false;
}

/// The call takes a pageable source at once, whatever its stream has still to do.
bool takes_source_too_soon(const Window& window, const Need& need) {
  const Operation* writer = window.operation_of(need.first);
  const Operation* upload = window.operation_of(need.second);
  return writer != nullptr && writer->kind == OperationKind::host_function && upload != nullptr &&
         upload->kind == OperationKind::upload && upload->host_memory == Memory::pageable &&
         window.call_of(need.second).kind == CallKind::submit &&
         writer->provenance == Provenance::measured &&
         !window.observed_order.known_before(need.first, upload->call + 1);
}

}  // namespace

void find_early_reads(const Scope& scope, Findings& findings) {
  const Window& window = scope.window;
  ByLine found(window.trace, findings);
  for (const Need& need : window.needs) {
    if (need.met && need.flow && takes_source_too_soon(window, need)) {
      found.note(
          window.graph.nodes[need.second].call, Code::race, Severity::error, [&](Finding& finding) {
            const Id site = window.site_of(need.first);
            finding.message = fmt::format(
                "this upload takes its pageable source at once, before the host function at {} has "
                "written it",
                findings.where(site));
            finding.help =
                "allocate the buffer with cudaMallocHost, so that the copy reads it in its "
                "stream's order";
            finding.related.push_back(findings.related(site, "the host function that writes it"));
          });
    }
    if (!need.met || !need.flow || window.operation_of(need.first) == nullptr ||
        !is_small_async_upload(window, need.second)) {
      continue;
    }
    const Id call = window.graph.nodes[need.second].call;
    if (window.guaranteed_order.known_before(need.first, call) ||
        own_stream_covers(window, need.first, need.second)) {
      continue;
    }
    found.note(call, Code::race, Severity::warning, [&](Finding& finding) {
      finding.message = fmt::format(
          "possible race: only the null stream's barrier keeps this upload after the {} at {}, and "
          "the driver may read so small a source at once",
          describe(window, need.first), findings.where(window.site_of(need.first)));
      finding.help = "put both on one stream, or order them with an event";
    });
  }
  std::move(found).report();
}

}  // namespace overlab::analysis
