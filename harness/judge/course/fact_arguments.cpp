#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "judge/course/rubric.h"
#include "judge/facts.h"

namespace overlab {
namespace {

std::vector<std::string> identifiers_in(std::string_view source) {
  std::string text(source);
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  return words;
}

void require_among(const yaml::Node& fact, const std::string& name, std::string_view source,
                   std::string_view what) {
  const std::vector<std::string> known = identifiers_in(source);
  if (std::ranges::find(known, name) != known.end()) return;
  fact.fail(fmt::format("names '{}', which is not {}; did you mean '{}'?", name, what,
                        nearest(name, known)));
}

void check_fact(const yaml::Node& fact, const yaml::Node& rubric, std::string_view lab_source) {
  const std::string text = fact.text();
  if (rubric["program"] && !suits_a_program(text)) {
    fact.fail(fmt::format("names '{}', which only a lab with a driver has", text));
  }
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return;
  const std::string argument = text.substr(colon + 1);
  if (std::ranges::find(fact_list(), text.substr(0, colon), &FactInfo::name)->argument ==
      "KERNEL") {
    require_among(fact, argument, lab_source, "a kernel of this lab");
    return;
  }
  for (const std::string& function : split(argument, '|')) {
    // A trace has other calls too: sleeps, copies on the host, and the lab's own functions.
    if (!to_lower(trim(function)).starts_with("cuda")) continue;
    require_among(fact, function, OVERLAB_RUNTIME_FUNCTIONS, "a function of the CUDA runtime");
  }
}

}  // namespace

void check_fact_arguments(const yaml::Node& rubric, std::string_view lab_source) {
  for (const yaml::Node& criterion : rubric["criteria"].items()) {
    for (const yaml::Node& bound : criterion["require"].items()) {
      check_fact(bound["fact"], rubric, lab_source);
    }
    if (criterion["scale"]) check_fact(criterion["scale"]["fact"], rubric, lab_source);
  }
}

}  // namespace overlab
