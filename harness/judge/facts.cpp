#include "judge/facts.h"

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

bool is_fact(std::string_view fact) { return analysis::find_definition(fact) != nullptr; }

}  // namespace overlab
