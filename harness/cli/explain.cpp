#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "cli/command.h"
#include "report/style.h"
#include "workspace/explanations.h"

namespace overlab::cli {
namespace {

struct Options {
  std::string code;
};

/// Also takes what a report prints: "error[early-sync]:".
Code code_named(std::string word) {
  if (const std::size_t open = word.find('['); open != std::string::npos) {
    word = word.substr(open + 1, word.find(']') - open - 1);
  }
  std::ranges::replace(word, '_', '-');
  if (const std::optional<Code> code = parse_code(to_lower(word))) return *code;
  const std::string guess = nearest(word, code_names());
  throw InputError(fmt::format(
      "there is no finding '{}'; {} `overlab explain` lists them", word,
      resembles(to_lower(word), guess)
          ? fmt::format("did you mean '{}'?", guess)
          : "a report names each in brackets, as in error[race], and under its criterion."));
}

Exit run(const Options& options) {
  using report::Tone;
  const report::Style style = report::detect_style(STDOUT_FILENO);
  if (options.code.empty()) {
    for (const std::string& name : code_names()) {
      fmt::print("{:<18}{}\n", name,
                 report::wrap(workspace::explain(*parse_code(name)).summary, 18, 18, style));
    }
    return Exit::ok;
  }

  const Code code = code_named(options.code);
  const workspace::Explanation text = workspace::explain(code);
  fmt::print("{}: {}\n\n{}\n", report::paint(to_string(code), Tone::bold, style), text.summary,
             report::wrap(text.why, 0, 0, style));
  const auto show = [&](std::string_view heading, Tone tone, std::string_view example) {
    fmt::print("\n{}\n    {}\n", report::paint(heading, tone, style),
               join(split(example, '\n'), "\n    "));
  };
  show("Wrong:", Tone::error, text.wrong);
  show("Right:", Tone::good, text.right);
  return Exit::ok;
}

std::function<Exit()> bind(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  arguments.option("code", options->code, "Such as early-sync; with none, they are listed")
      .shown_as("CODE");
  return [options] { return run(*options); };
}

const Command command("explain", Audience::students,
                      "Explain a finding, with a wrong and a right example", bind);

}  // namespace
}  // namespace overlab::cli
