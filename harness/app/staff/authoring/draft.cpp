#include "app/staff/authoring/draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "app/staff/authoring/new_lab.h"
#include "base/layout.h"
#include "base/text.h"

namespace overlab::authoring {
namespace {

struct Row {
  const char* id;
  std::string title;
  int points;
  std::string terms;  ///< the rest of its YAML
};

std::vector<Row> rows_for(double overlap) {
  std::vector<Row> rows = {
      {"correct", "The answer is right, and no luck is involved", overlap > 0 ? 55 : 90,
       "    without: [empty-wait, race, unfinished-work, wrong-result]\n"},
      {"clean", "No call fails, and the program ends normally", overlap > 0 ? 5 : 10,
       "    needs: [correct]\n    without: [crash, cuda-error]\n"}};
  if (overlap > 0) {
    rows.push_back({"overlap", "Copies and kernels overlap", 40,
                    fmt::format("    needs: [correct]\n"
                                "    scale: {{fact: model_overlap, from: 0.1, to: {:g}}}\n",
                                overlap)});
  }
  return rows;
}

std::string title_of(const LabName& lab) {
  std::string title = replace_all(lab.name, "-", " ");
  title[0] = static_cast<char>(std::toupper(title[0]));
  return title;
}

std::string yaml_text(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '/';
  };
  const bool is_bare =
      !text.empty() && std::ranges::all_of(text, is_plain) && to_lower(text) != "null";
  return is_bare ? text : "'" + replace_all(text, "'", "''") + "'";
}

std::string yaml_list(const std::vector<std::string>& items) {
  return '[' + join(items, ", ", yaml_text) + ']';
}

std::string program_section(const ProgramRubric& program) {
  std::string text = "program:\n";
  if (!program.flags.empty()) text += fmt::format("  flags: {}\n", yaml_text(program.flags));
  if (!program.provided.empty())
    text += fmt::format("  provided: {}\n", yaml_list(program.provided));
  text += "  cases:\n";
  for (const ProgramCase& one : program.cases) {
    text += fmt::format("    - {{id: {}, arguments: {}{}{}}}\n", one.id, yaml_list(one.arguments),
                        one.input.empty() ? "" : ", input: " + yaml_text(one.input),
                        one.speed ? ", speed: true" : "");
  }
  const AnswerRule& rule = program.answer;
  text += "  answer:\n";
  if (!rule.checker.empty()) text += fmt::format("    checker: {}\n", yaml_text(rule.checker));
  if (rule.lines) text += fmt::format("    lines: {}\n", yaml_text(*rule.lines));
  if (!rule.files.empty()) text += fmt::format("    files: {}\n", yaml_list(rule.files));
  if (!rule.element.empty()) text += fmt::format("    element: {}\n", rule.element);
  if (rule.random_inputs != RandomInputs::no) {
    text += fmt::format("    random_inputs: {}\n",
                        rule.random_inputs == RandomInputs::floats ? "floats" : "bytes");
  }
  if (rule.elementwise) text += "    elementwise: true\n";
  return text + fmt::format("    tolerance: {:.1g}\n", rule.tolerance);
}

std::string answer_paragraphs(const Draft& draft) {
  const AnswerRule& rule = draft.program.answer;
  const std::string forms = fmt::format("```text\n{}\n```", join(draft.proposal.forms, "\n"));
  if (!rule.by_output())
    return "Print what you like. overlab looks at the bytes that go up to the device and come "
           "down.";
  if (draft.proposal.evidence == Proposal::Evidence::complaint) {
    return "It must check its own results, and if any is wrong print a line that starts with\n\n" +
           forms;
  }
  std::vector<std::string> paragraphs;
  if (!rule.files.empty()) {
    paragraphs.push_back(fmt::format("It must write `{}`{}.", join(rule.files, "` and `"),
                                     rule.element.empty() ? "" : ", as raw " + rule.element + "s"));
  }
  if (rule.lines) {
    paragraphs.push_back(
        "It must print these lines, with its own numbers for `...`. It may print others too.\n\n" +
        forms);
  }
  paragraphs.emplace_back(
      "overlab runs it again with its downloads spoiled, and that must change the output.");
  return join(paragraphs, "\n\n");
}

}  // namespace

std::string Draft::rubric() const {
  std::string text = fmt::format("title: {}\npoints: 100\n\n{}\ncriteria:\n", title_of(name),
                                 program_section(program));
  for (const Row& row : rows_for(overlap)) {
    text += fmt::format("  - id: {}\n    title: {}\n    points: {}\n{}", row.id, row.title,
                        row.points, row.terms);
  }
  return text + fmt::format("\nthresholds: {{model_overlap: {:g}}}\n", overlap);
}

std::string Draft::readme() const {
  const auto command = [](const ProgramCase& one) {
    std::string line = "./program";
    for (const std::string& word : one.arguments) line += ' ' + shell_word(word);
    return one.input.empty() ? line : line + " < " + shell_word(one.input);
  };
  const auto row = [&](const Row& one) {
    const std::string scale =
        fmt::format(": nothing up to 0.1, and all the points from {:g}", overlap);
    return fmt::format("| {} | {}{} |", one.points, one.title,
                       contains(one.terms, "scale") ? scale : "");
  };
  return fill_in(read_file(layout::share_dir() / "source/templates/program-lab/README.md"), name,
                 {{"LAB_TITLE", title_of(name)},
                  {"LAB_COMMANDS", join(program.cases, "\n", command)},
                  {"LAB_ANSWER", answer_paragraphs(*this)},
                  {"LAB_SCORING", join(rows_for(overlap), "\n", row)}});
}

std::string Draft::checker() const {
  return fmt::format(
      "#!/bin/sh\n"
      "# Accepts a run whose own check found nothing. The file `stdout` has what it printed.\n"
      "! grep -E -i -m 1 {} stdout\n",
      shell_word(proposal.complaint));
}

}  // namespace overlab::authoring
