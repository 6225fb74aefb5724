#include "judge/course/rubric.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "judge/facts.h"

namespace overlab {
namespace {

using yaml::Node;

/// Criteria, questions and manual items share one set of ids.
std::string read_id(const Node& item, std::vector<std::string>& taken) {
  const std::string id = item.required("id").name();
  if (std::ranges::count(taken, id) > 0) item["id"].fail(fmt::format("'{}' is used twice", id));
  return taken.emplace_back(id);
}

Code read_code(const Node& node) {
  if (const std::optional<Code> code = parse_code(node.text())) return *code;
  node.fail(fmt::format("names '{}', which is not a finding; did you mean '{}'?", node.text(),
                        nearest(node.text(), code_names())));
}

std::vector<Code> read_codes(const Node& list) {
  std::vector<Code> codes;
  for (const Node& item : list.items()) codes.push_back(read_code(item));
  return codes;
}

std::string read_fact(const Node& node) {
  const std::string fact = node.text();
  if (is_fact(fact)) return fact;
  std::vector<std::string> names;
  for (const FactInfo& info : fact_list()) {
    names.push_back(
        fmt::format("{}{}{}", info.name, info.argument.empty() ? "" : ":", info.argument));
  }
  node.fail(
      fmt::format("names '{}', which is not a fact; did you mean '{}'? `overlab facts` lists them",
                  fact, nearest(fact, names)));
}

Bound read_bound(const Node& node) {
  node.only({"fact", "at_least", "at_most", "code", "message", "help"});
  Bound bound{.fact = read_fact(node.required("fact"))};
  if (node["at_least"]) bound.at_least = node["at_least"].number();
  if (node["at_most"]) bound.at_most = node["at_most"].number();
  if (!bound.at_least && !bound.at_most)
    node["fact"].fail("needs 'at_least' or 'at_most' beside it");
  if (bound.at_least && bound.at_most && *bound.at_least > *bound.at_most) {
    node["at_least"].fail("is above 'at_most', so nothing can meet it");
  }
  if (node["code"]) bound.code = read_code(node["code"]);
  bound.message = node["message"].text_or("");
  bound.help = node["help"].text_or("");
  return bound;
}

Scale read_scale(const Node& node) {
  node.only({"fact", "from", "to", "reference", "message"});
  Scale scale{read_fact(node.required("fact")), node.required("from").number(),
              node.required("to").number()};
  if (scale.from == scale.to) node["to"].fail("must differ from 'from'");
  if (node["reference"]) scale.reference = node["reference"].number();
  scale.message = node["message"].text_or("");
  if (!scale.reference && scale.message.find("{reference}") != std::string::npos) {
    node["message"].fail("uses {reference}, and the scale has no 'reference'");
  }
  return scale;
}

std::vector<std::string> read_case_ids(const Node& list, const Rubric& rubric) {
  if (list && !rubric.program) list.fail("is only for a rubric with 'program'");
  std::vector<std::string> ids;
  for (const Node& item : list.items()) {
    const std::vector<ProgramCase>& cases = rubric.program->cases;
    if (std::ranges::count(cases, item.text(), &ProgramCase::id) == 0) {
      item.fail(fmt::format("names '{}', which is not a case; they are {}", item.text(),
                            join(cases, ", ", &ProgramCase::id)));
    }
    ids.push_back(item.text());
  }
  return ids;
}

Criterion read_criterion(const Node& node, const Rubric& rubric, std::vector<std::string>& ids) {
  node.only({"id", "title", "points", "cases", "needs", "without", "require", "scale"});
  Criterion criterion;
  for (const Node& need : node["needs"].items()) {
    if (std::ranges::count(ids, need.text()) == 0) {
      need.fail(fmt::format("names '{}', which is not an earlier criterion", need.text()));
    }
    criterion.needs.push_back(need.text());
  }
  criterion.id = read_id(node, ids);
  criterion.title = node["title"].text_or(criterion.id);
  criterion.points = node.required("points").non_negative();
  criterion.without = read_codes(node["without"]);
  for (const Node& bound : node["require"].items()) criterion.require.push_back(read_bound(bound));
  criterion.cases = read_case_ids(node["cases"], rubric);
  if (node["scale"]) criterion.scale = read_scale(node["scale"]);
  if (criterion.scale && criterion.scale->reference && !criterion.cases.empty() &&
      criterion.cases != std::vector{rubric.program->speed_case().id}) {
    node["cases"].fail("can name only the speed case, since the scale has a 'reference'");
  }
  if (criterion.without.empty() && criterion.require.empty() && !criterion.scale) {
    node["id"].fail(fmt::format("'{}' asks for nothing; give it 'without', 'require' or 'scale'",
                                criterion.id));
  }
  return criterion;
}

Thresholds read_thresholds(const Node& node, Thresholds thresholds) {
  node.only({"model_overlap", "measured_overlap", "wait_cost", "chain_cost"});
  const auto read = [&](std::string_view key, double& value) {
    if (!node[key]) return;
    value = node[key].non_negative();
    if (key.ends_with("overlap") && value > 1) node[key].fail("must be from 0 to 1");
  };
  read("model_overlap", thresholds.model_overlap);
  read("measured_overlap", thresholds.measured_overlap);
  read("wait_cost", thresholds.wait_cost);
  read("chain_cost", thresholds.chain_cost);
  return thresholds;
}

Hint read_hint(const Node& node) {
  if (!node.is_map()) return {.text = node.text()};
  node.only({"when", "text"});
  return {.text = node.required("text").text(), .when = read_codes(node["when"])};
}

Question read_question(const Node& node, std::vector<std::string>& ids) {
  node.only({"id", "text", "points", "choices", "unit"});
  Question question;
  question.id = read_id(node, ids);
  question.text = node.required("text").text();
  question.points = node["points"] ? node["points"].non_negative() : 0;
  for (const Node& choice : node["choices"].items()) question.choices.push_back(choice.text());
  if (node["choices"] && (question.choices.size() < 2 || question.choices.size() > 26)) {
    node["choices"].fail("must list from 2 to 26 choices");
  }
  question.unit = node["unit"].text_or("");
  return question;
}

ManualItem read_manual(const Node& node, std::vector<std::string>& ids) {
  node.only({"id", "title", "points", "file"});
  ManualItem item;
  item.id = read_id(node, ids);
  item.title = node["title"].text_or(item.id);
  item.points = node.required("points").non_negative();
  item.file = node["file"].text_or("");
  if (contains(item.file, "/")) node["file"].fail("must be a name with no folder");
  return item;
}

double points_of(const auto& items) {
  double sum = 0;
  for (const auto& item : items) sum += item.points;
  return sum;
}

}  // namespace

std::vector<std::string> Rubric::facts() const {
  std::vector<std::string> names;
  const auto add = [&](const std::string& fact) {
    if (std::ranges::count(names, fact) == 0) names.push_back(fact);
  };
  for (const Criterion& criterion : criteria) {
    for (const Bound& bound : criterion.require) add(bound.fact);
    if (criterion.scale) add(criterion.scale->fact);
  }
  return names;
}

Rubric parse_rubric(const Node& root) {
  root.only({"title", "driver", "program", "points", "thresholds", "criteria", "hints", "questions",
             "manual"});

  Rubric rubric;
  rubric.title = root.required("title").text();
  if (root["program"]) {
    if (root["driver"]) root["driver"].fail("cannot stand beside 'program'");
    rubric.program = parse_program_rubric(root["program"]);
  } else {
    rubric.driver = root.required("driver").name();
  }
  rubric.points = root.required("points").non_negative();
  // One run of a right program on a GPU can overlap badly, so by default that costs it nothing.
  const Thresholds defaults = rubric.program ? Thresholds{.measured_overlap = 0} : Thresholds{};
  rubric.thresholds = read_thresholds(root["thresholds"], defaults);

  std::vector<std::string> ids;
  for (const Node& node : root.required("criteria").items()) {
    rubric.criteria.push_back(read_criterion(node, rubric, ids));
  }
  for (const Node& node : root["hints"].items()) rubric.hints.push_back(read_hint(node));
  for (const Node& node : root["questions"].items()) {
    rubric.questions.push_back(read_question(node, ids));
  }
  for (const Node& node : root["manual"].items()) rubric.manual.push_back(read_manual(node, ids));

  if (points_of(rubric.criteria) == 0) root["criteria"].fail("must be worth some points");
  const double sum =
      points_of(rubric.criteria) + points_of(rubric.questions) + points_of(rubric.manual);
  if (std::abs(sum - rubric.points) > 1e-6) {
    root["points"].fail(
        fmt::format("is {:g}, but the criteria, questions and manual items add up to {:g}",
                    rubric.points, sum));
  }
  return rubric;
}

}  // namespace overlab
