#include "judge/course/program_rubric.h"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace overlab {
namespace {

constexpr std::size_t most_cases = 100;
constexpr int most_pieces = 1024;

/// A list, or one text with spaces between its words.
std::vector<std::string> read_words(const yaml::Node& node) {
  std::vector<std::string> words;
  if (node.is_scalar()) {
    words = split(node.text(), ' ');
    std::erase(words, "");
    return words;
  }
  for (const yaml::Node& item : node.items()) words.push_back(item.text());
  return words;
}

std::string read_inner_path(const yaml::Node& node) {
  const fs::path path = fs::path(node.text()).lexically_normal();
  if (path.empty() || path.is_absolute() || *path.begin() == "..") {
    node.fail(fmt::format("must be a path inside its folder, not '{}'", node.text()));
  }
  return path;
}

std::vector<std::string> read_inner_paths(const yaml::Node& list) {
  std::vector<std::string> paths;
  for (const yaml::Node& item : list.items()) paths.push_back(read_inner_path(item));
  return paths;
}

/// The position of the node's text among the choices.
std::size_t read_choice(const yaml::Node& node, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, to_lower(node.text()));
  if (found == choices.end()) {
    node.fail(fmt::format("must be one of {}, not '{}'", join(choices, ", "), node.text()));
  }
  return found - choices.begin();
}

/// False if it is absent.
bool read_switch(const yaml::Node& node) {
  return node && read_choice(node, {"false", "true", "no", "yes"}) % 2 == 1;
}

ProgramCase read_case(const yaml::Node& node, const ProgramRubric& program) {
  node.only({"id", "arguments", "input", "timeout", "speed"});
  ProgramCase one{.id = node.required("id").name(), .arguments = read_words(node["arguments"])};
  if (std::ranges::count(program.cases, one.id, &ProgramCase::id) > 0) {
    node["id"].fail(fmt::format("'{}' is used twice", one.id));
  }
  if (!program.usage.empty() && one.arguments.size() != program.usage.size()) {
    node["id"].fail(fmt::format("'{}' has {}, and 'usage' names {}", one.id,
                                count_of(one.arguments.size(), "argument"), program.usage.size()));
  }
  if (node["input"]) one.input = read_inner_path(node["input"]);
  if (node["timeout"]) one.timeout = node["timeout"].number();
  if (one.timeout && !(*one.timeout > 0 && *one.timeout <= 3600)) {
    node["timeout"].fail("must be a number of seconds, up to 3600");
  }
  one.speed = read_switch(node["speed"]);
  return one;
}

std::string read_pattern(const yaml::Node& node) {
  regex_t compiled;
  if (regcomp(&compiled, node.text().c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    node.fail(fmt::format("must be a regular expression as grep -E takes, not '{}'", node.text()));
  }
  regfree(&compiled);
  return node.text();
}

AnswerRule read_answer_rule(const yaml::Node& node) {
  node.only({"checker", "random_inputs", "lines", "files", "element", "tolerance", "elementwise"});
  AnswerRule rule{.files = read_inner_paths(node["files"])};
  if (node["checker"]) rule.checker = read_inner_path(node["checker"]);
  if (node["lines"]) rule.lines = read_pattern(node["lines"]);
  if (node["tolerance"]) rule.tolerance = node["tolerance"].non_negative();
  if (const yaml::Node element = node["element"]) {
    rule.element = read_choice(element, {"float", "double"}) == 0 ? "float" : "double";
  }
  if (const yaml::Node random = node["random_inputs"]) {
    rule.random_inputs = static_cast<RandomInputs>(read_choice(random, {"no", "floats", "bytes"}));
  }
  rule.elementwise = read_switch(node["elementwise"]);
  if (rule.elementwise && (!rule.lines || !rule.checker.empty())) {
    node["elementwise"].fail("goes with 'lines', and without 'checker'");
  }
  if (rule.checker.empty() && !rule.by_output()) node.fail("needs 'checker', 'lines' or 'files'");
  if (rule.random_inputs != RandomInputs::no && rule.by_output()) {
    node["random_inputs"].fail(
        "replays only the device's work, which prints and writes nothing; leave out 'lines' and "
        "'files'");
  }
  return rule;
}

}  // namespace

const ProgramCase& ProgramRubric::speed_case() const {
  return *std::ranges::find(cases, true, &ProgramCase::speed);
}

std::vector<std::string> ProgramRubric::arguments_for(
    const ProgramCase& one, const std::vector<std::string>& wanted) const {
  std::vector<std::string> words;
  for (std::string_view rest : wanted) {
    std::string& word = words.emplace_back();
    for (std::size_t open = rest.find('{'); open != rest.npos; open = rest.find('{')) {
      const std::size_t close = std::min(rest.find('}', open), rest.size());
      const std::string name = to_lower(rest.substr(open + 1, close - open - 1));
      const auto named = std::ranges::find(usage, name, to_lower);
      const std::size_t position = named != usage.end() ? named - usage.begin() + 1
                                                        : to_number<std::size_t>(name).value_or(0);
      if (close == rest.size() || position == 0 || position > one.arguments.size()) {
        const auto braced = [](const std::string& known) { return "{" + known + "}"; };
        throw InputError("{} is none of this lab's arguments; write {}",
                         rest.substr(open, close - open + 1),
                         usage.empty() ? "{1} for the first" : join(usage, " or ", braced));
      }
      word.append(rest.substr(0, open)).append(one.arguments[position - 1]);
      rest.remove_prefix(close + 1);
    }
    word += rest;
  }
  return words;
}

ProgramRubric parse_program_rubric(const yaml::Node& node) {
  node.only({"sources", "flags", "target", "provided", "usage", "cases", "answer", "pieces"});
  ProgramRubric program{.sources = read_inner_paths(node["sources"]),
                        .flags = node["flags"].text_or(""),
                        .target = node["target"].text_or(""),
                        .provided = read_inner_paths(node["provided"]),
                        .usage = read_words(node["usage"]),
                        .answer = read_answer_rule(node.required("answer"))};
  for (const yaml::Node& item : node.required("cases").items()) {
    program.cases.push_back(read_case(item, program));
  }
  if (program.cases.empty() || program.cases.size() > most_cases) {
    node["cases"].fail(fmt::format("must list from 1 to {} cases", most_cases));
  }
  if (program.cases.size() == 1) program.cases.front().speed = true;
  if (std::ranges::count(program.cases, true, &ProgramCase::speed) != 1) {
    node["cases"].fail("must have exactly one case with 'speed: true'");
  }
  if (const yaml::Node pieces = node["pieces"]) {
    const double count = pieces.number();
    if (count < 2 || count > most_pieces || count != std::trunc(count)) {
      pieces.fail(fmt::format("must be a whole number from 2 to {}", most_pieces));
    }
    program.pieces = static_cast<int>(count);
  }
  return program;
}

}  // namespace overlab
