#include "report/html_relations.h"

#include "report/chunks.h"
#include "report/occurrences.h"

namespace overlab::report {
namespace {

void write_pair(json::Writer& out, const ItemNumbers& items, Id first, Id second) {
  const std::vector pair{items.of_operation(first), items.of_operation(second)};
  if (pair[0] != ItemNumbers::missing && pair[1] != ItemNumbers::missing) out.value(pair);
}

void write_finding(json::Writer& out, const Finding& finding, const Listing& listing,
                   const ItemNumbers& items) {
  out.begin_object().field("count", finding.count);
  out.field("certain", finding.severity == Severity::error).key("lines").begin_array();
  write_anchor(out, listing, finding.file, finding.line);
  for (const Related& related : finding.related) {
    write_anchor(out, listing, related.file, related.line);
  }
  out.end_array().key("occurrences").begin_array();
  for (const Occurrence& occurrence : occurrences_of(finding, items.subject.trace)) {
    std::vector<std::int64_t> shown;
    for (const Step step : occurrence.steps) shown.push_back(items.of(step));
    std::erase(shown, ItemNumbers::missing);
    if (shown.empty()) continue;
    out.begin_object().field("items", shown).key("races").begin_array();
    for (const auto& [first, second] : occurrence.missing_edges) {
      write_pair(out, items, first, second);
    }
    out.end_array().end_object();
  }
  out.end_array().end_object();
}

}  // namespace

std::int64_t ItemNumbers::of_call(Id call) const {
  const Timeline& timeline = subject.analysis.timeline;
  const bool shown = call >= timeline.first_call && call < timeline.end_call;
  return shown ? std::int64_t{call - timeline.first_call} : missing;
}

std::int64_t ItemNumbers::of_operation(Id operation) const {
  if (operation == none) return missing;
  if (operations[operation] != none) return operations[operation];
  return of_call(subject.trace.operations[operation].call);
}

std::int64_t ItemNumbers::of(Step step) const {
  return step.operation != none ? of_operation(step.operation) : of_call(step.call);
}

void write_anchor(json::Writer& out, const Listing& listing, const std::string& file, int line) {
  const std::string anchor = listing.anchor(file, line);
  if (!anchor.empty()) out.value(anchor);
}

void write_relations(json::Writer& out, const Subject& subject, const Listing& listing,
                     const ItemNumbers& items) {
  const Timeline& timeline = subject.analysis.timeline;
  const Chunks chunks = number_chunks(subject);
  out.key("chunks").begin_array();
  for (const auto& [operation, chunk] : chunks.by_operation) {
    out.begin_array().value(items.of_operation(operation)).value(chunk).end_array();
  }
  out.end_array().key("links").begin_array();
  for (const EventLink& link : timeline.event_links) write_pair(out, items, link.from, link.to);
  out.end_array().key("edges").begin_array();
  const auto write_edge = [&](Step from, Step to, Tie tie) {
    const std::int64_t first = items.of(from);
    const std::int64_t second = items.of(to);
    if (first == second || first == ItemNumbers::missing || second == ItemNumbers::missing) return;
    out.value(first).value(second).value(static_cast<int>(tie));
  };
  each_dependency(subject.trace, timeline.first_call, timeline.end_call, write_edge);
  out.end_array().key("findings").begin_array();
  for (const Finding& finding : findings_of(subject)) write_finding(out, finding, listing, items);
  out.end_array();
}

}  // namespace overlab::report
