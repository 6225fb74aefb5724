#include <fmt/core.h>

#include <algorithm>

#include "app/student/workspace/explanations.h"
#include "base/text.h"

namespace overlab::workspace {
namespace {

/// The bound's message, with no run to give it a value.
std::string mistake_in(const Bound& bound) {
  if (!bound.message.empty()) return replace_all(bound.message, "{value}", "N");
  if (!bound.at_most) return fmt::format("{} is below {:g}", bound.fact, *bound.at_least);
  if (!bound.at_least) return fmt::format("{} is above {:g}", bound.fact, *bound.at_most);
  return fmt::format("{} is not from {:g} to {:g}", bound.fact, *bound.at_least, *bound.at_most);
}

}  // namespace

std::vector<Requirement> requirements_of(const Rubric& rubric, Code code) {
  std::vector<Requirement> requirements;
  for (const Criterion& criterion : rubric.criteria) {
    std::vector<Mistake> mistakes;
    for (const Bound& bound : criterion.require) {
      Mistake mistake{mistake_in(bound), bound.help};
      if (bound.code == code && std::ranges::count(mistakes, mistake) == 0)
        mistakes.push_back(std::move(mistake));
    }
    if (!mistakes.empty()) requirements.push_back({criterion.title, std::move(mistakes)});
  }
  return requirements;
}

std::vector<Mistake> technique_mistakes_of_any_lab() {
  return {{"the work is cut into too few or too many pieces, or leaves a device unused"},
          {"a kernel works on host memory directly, so the copies are skipped"},
          {"an operation escapes a capture, and is missing from the graph"}};
}

}  // namespace overlab::workspace
