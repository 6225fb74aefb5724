#include <algorithm>

#include "base/text.h"
#include "run/compile/diagnosis.h"
#include "run/compile/outdated.h"
#include "run/compile/pasted.h"
#include "run/compile/stage.h"

namespace overlab::compile {
namespace {

/// Whether this machine can compile a solution that holds nothing but the lab's header.
bool compiler_works(const Toolkit& toolkit, const Sources& sources, const Options& options) {
  Sources bare{.files = {{.staged = "solution.cu", .text = "#include \"lab.h\"\n"}},
               .supplied = sources.supplied};
  return Stage(toolkit, bare, options).nvcc({"-c", "solution.cu"}).succeeded();
}

}  // namespace

Failure machine_failure(const std::string& cause, const std::string& detail) {
  return {.kind = Failure::Kind::machine,
          .message = "the compiler could not do its work: " + cause,
          .help = "run `overlab doctor`",
          .detail = detail};
}

Failure failure_of(const sandbox::Outcome& outcome, const Toolkit& toolkit, const Sources& sources,
                   const Options& options) {
  using sandbox::Ending;
  const Diagnosis said = diagnose(outcome.output, sources);
  const Site somewhere{{{.file = sources.main().shown, .line = 1}}};
  if (outcome.ending != Ending::exited) {
    // Time that the compiler spent waiting for a busy machine is not the student's doing.
    const bool starved = outcome.ending == Ending::time_limit &&
                         outcome.cpu_seconds < static_cast<double>(options.timeout.count()) / 2;
    if (starved || outcome.ending == Ending::signalled || outcome.ending == Ending::stopped ||
        !compiler_works(toolkit, sources, options)) {
      return machine_failure("nvcc " + outcome.describe(), said.text);
    }
    return {.kind = Failure::Kind::compile,
            .message = "nvcc " + outcome.describe(),
            .help = "look for a huge array, or an include, macro or template that never ends",
            .detail = said.text,
            .site = somewhere};
  }
  if (!said.machine_trouble.empty()) return machine_failure(said.machine_trouble, said.text);

  Failure failure{.kind = Failure::Kind::compile,
                  .message = said.message,
                  .detail = said.text,
                  .site = {{said.place}}};
  if (said.place.line > 0) {
    const auto file = std::ranges::find(sources.files, said.place.file, &SourceFile::shown);
    if (file != sources.files.end()) failure.help = pasting_advice(file->text, said.place.line);
    if (failure.help.empty()) failure.help = outdated_advice(said.message, said.text);
    return failure;
  }

  // An error in a header or at the end of the file may be the student's or the installation's.
  if (said.message.empty() || !compiler_works(toolkit, sources, options)) {
    return machine_failure(said.message.empty() ? "nvcc " + outcome.describe() : said.message,
                           said.text);
  }
  failure.site = somewhere;
  if (contains(said.text, "At end of source")) {
    failure.site.frames[0].line = static_cast<int>(split(trim(sources.main().text), '\n').size());
    failure.help = "a brace, a bracket or a comment is not closed";
  }
  return failure;
}

}  // namespace overlab::compile
