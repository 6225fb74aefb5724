#include "app/student/workspace/technique.h"

#include <fmt/core.h>

#include <algorithm>

namespace overlab::workspace {
namespace {

/// The bound's message, with no run to give it a value.
std::string mistake_in(const Bound& bound) {
  if (bound.message.empty()) {
    if (!bound.at_most) return fmt::format("{} is below {:g}", bound.fact, *bound.at_least);
    if (!bound.at_least) return fmt::format("{} is above {:g}", bound.fact, *bound.at_most);
    return fmt::format("{} is not from {:g} to {:g}", bound.fact, *bound.at_least, *bound.at_most);
  }
  constexpr std::string_view slot = "{value}";
  std::string message = bound.message;
  for (std::size_t at; (at = message.find(slot)) != std::string::npos;)
    message.replace(at, slot.size(), "N");
  return message;
}

}  // namespace

std::vector<Requirement> requirements_of(const Rubric& rubric, Code code) {
  std::vector<Requirement> requirements;
  for (const Criterion& criterion : rubric.criteria) {
    std::vector<Mistake> mistakes;
    for (const Bound& bound : criterion.require) {
      Mistake mistake{mistake_in(bound), bound.help};
      const auto is_the_same = [&](const Mistake& other) {
        return other.what == mistake.what && other.help == mistake.help;
      };
      if (bound.code == code && std::ranges::none_of(mistakes, is_the_same))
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
