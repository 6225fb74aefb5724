#include "judge/facts.h"

#include <algorithm>
#include <array>

#include "judge/facts/definition.h"

namespace overlab {
namespace analysis {
namespace {

const std::vector<Definition>& definitions() {
  static const std::vector<Definition> all = [] {
    std::vector<Definition> list;
    for (const auto& group : {
             call_facts(),
             work_facts(),
             resource_facts(),
             host_facts(),
             timing_facts(),
             device_facts(),
             managed_facts(),
         }) {
      list.insert(list.end(), group.begin(), group.end());
    }
    return list;
  }();
  return all;
}

const Definition* find_definition(std::string_view fact) {
  const std::size_t colon = fact.find(':');
  const bool has_argument = colon != std::string_view::npos && colon + 1 < fact.size();
  for (const Definition& definition : definitions()) {
    if (definition.info.name == (has_argument ? fact.substr(0, colon) : fact) &&
        has_argument == !definition.info.argument.empty()) {
      return &definition;
    }
  }
  return nullptr;
}

}  // namespace

Fact evaluate_fact(const Inquiry& inquiry, const Scope& scope, std::string_view fact) {
  const std::string_view argument = fact.substr(fact.find(':') + 1);
  return find_definition(fact)->evaluate({inquiry, scope, scope.trace, argument});
}

}  // namespace analysis

const std::vector<FactInfo>& fact_list() {
  static const std::vector<FactInfo> list = [] {
    std::vector<FactInfo> infos;
    for (const auto& definition : analysis::definitions()) infos.push_back(definition.info);
    return infos;
  }();
  return list;
}

bool suits_a_program(std::string_view fact) {
  constexpr auto names = std::to_array<std::string_view>({"early_host_waits",
                                                          "early_stream_waits",
                                                          "event_waits",
                                                          "graph_launches",
                                                          "calls",
                                                          "run_calls",
                                                          "mixed_streams",
                                                          "host_ordered_kernels",
                                                          "host_ordered_work",
                                                          "streams_used",
                                                          "null_stream_operations",
                                                          "managed_copies",
                                                          "devices_used",
                                                          "pieces",
                                                          "fewest_pieces",
                                                          "time_of_pieces",
                                                          "model_overlap",
                                                          "model_ms",
                                                          "launches",
                                                          "leaked_pinned",
                                                          "leaked_resources",
                                                          "pinned_bytes",
                                                          "device_bytes",
                                                          "managed_bytes",
                                                          "faulted_bytes",
                                                          "prefetched_bytes",
                                                          "unfetched_bytes",
                                                          "work_outside_graphs",
                                                          "blocking_stream_operations"});
  return std::ranges::count(names, fact.substr(0, fact.find(':'))) > 0;
}

bool is_fact(std::string_view fact) { return analysis::find_definition(fact) != nullptr; }

}  // namespace overlab
