#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/course_options.h"
#include "app/student/workspace/explanations.h"
#include "app/student/workspace/target.h"
#include "base/text.h"
#include "report/style.h"

namespace overlab::cli::explain_command {
namespace {

using report::Style;
using report::Tone;

struct Options {
  std::string code;
  workspace::TargetRequest request;
};

/// Also takes what a report prints: "error[early-sync]:".
Code code_named(std::string word) {
  if (const std::size_t open = word.find('['); open != std::string::npos) {
    word = word.substr(open + 1, word.find(']') - open - 1);
  }
  std::ranges::replace(word, '_', '-');
  if (const std::optional<Code> code = parse_code(to_lower(word))) return *code;
  const std::string guess = nearest(word, code_names());
  throw InputError(
      "there is no finding '{}'; {} `overlab explain` lists them", word,
      resembles(to_lower(word), guess)
          ? fmt::format("did you mean '{}'?", guess)
          : "a report names each in brackets, as in error[race], and under its criterion.");
}

/// The lab that was named, or else the one that `check` would take here.
std::optional<Lab> lab_at_hand(const workspace::TargetRequest& request) {
  if (!request.lab.empty()) return workspace::locate_lab(request).lab;
  try {
    return workspace::locate(request).lab;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void print_paragraph(std::string_view text, const Style& style) {
  fmt::print("\n{}\n", report::wrap(text, 0, 0, style));
}

void print_mistakes(const std::vector<workspace::Mistake>& mistakes, const Style& style) {
  for (const auto& [what, help] : mistakes) {
    fmt::print("  - {}\n", report::wrap(what, 4, 4, style));
    if (!help.empty()) fmt::print("    help: {}\n", report::wrap(help, 10, 10, style));
  }
}

void print_requirements(const Lab& lab, Code code, const Style& style) {
  for (const auto& [title, mistakes] : workspace::requirements_of(lab.rubric, code)) {
    print_paragraph(fmt::format("In {}, the criterion \"{}\" is lost when:", lab.name, title),
                    style);
    print_mistakes(mistakes, style);
  }
}

void print_examples(const workspace::Explanation& text, const Style& style) {
  print_paragraph(text.why, style);
  const auto show = [&](std::string_view heading, Tone tone, std::string_view example) {
    fmt::print("\n{}\n", report::paint(heading, tone, style));
    for (const std::string& line : split(example, '\n'))
      fmt::print("{}{}\n", line.empty() ? "" : "    ", line);
  };
  show("Wrong:", Tone::error, text.wrong);
  show("Right:", Tone::good, text.right);
}

/// This finding means something else in each lab, so a general example would mislead inside one.
void explain_technique(const std::optional<Lab>& lab, const Style& style) {
  constexpr Code code = Code::wrong_technique;
  if (!lab) {
    print_examples(workspace::explain(code), style);
  } else if (workspace::requirements_of(lab->rubric, code).empty()) {
    print_paragraph(fmt::format("The rubric of {} has no such rule of its own.", lab->name), style);
  } else {
    print_requirements(*lab, code, style);
  }
  print_paragraph("In any lab, it is reported when:", style);
  print_mistakes(workspace::technique_mistakes_of_any_lab(), style);
  if (!lab) print_paragraph("`overlab explain wrong-technique LAB` says what one lab asks.", style);
}

Exit run(const Options& options) {
  const Style style = report::detect_style(STDOUT_FILENO);
  if (options.code.empty()) {
    for (const std::string& name : code_names()) {
      fmt::print("{:<18}{}\n", name,
                 report::wrap(workspace::explain(*parse_code(name)).summary, 18, 18, style));
    }
    return Exit::ok;
  }

  const Code code = code_named(options.code);
  const std::optional<Lab> lab = lab_at_hand(options.request);
  const workspace::Explanation text = workspace::explain(code);
  fmt::print("{}: {}\n", report::paint(to_string(code), Tone::bold, style), text.summary);
  if (code == Code::wrong_technique) {
    explain_technique(lab, style);
  } else {
    print_examples(text, style);
    if (lab) print_requirements(*lab, code, style);
  }
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("code CODE", options.code, "Such as early-sync; with none, they are listed");
  arguments.option("lab,--lab LAB", options.request.lab,
                   "The lab whose requirements to show; by default, the lab at hand");
  bind_course(arguments, options.request.course);
}

const Command command("explain", Audience::students,
                      "Explain a finding, with a wrong and a right example", bind, run);

}  // namespace
}  // namespace overlab::cli::explain_command
