#include <gtest/gtest.h>

#include <cstdlib>

#include "base/sandbox/process.h"
#include "example.h"
#include "report/html.h"
#include "support/paths.h"

namespace overlab::report {
namespace {

using samples::Mistake;

const std::string hostile_name =
    "</script><!--<script>console.log(1)</script><img src=x onerror=alert(1)>'\"";

std::string lab_page() {
  const Example starter({.mistake = Mistake::sync_each_chunk});
  const Example solution({.mistake = Mistake::missing_edge, .stages = true});
  const Subject before = starter.as_lab();
  return render_html(
      solution.as_lab(),
      {.before = &before,
       .author = "Ada Example",
       .writeup = "# Where the syncs are\nOne, after the loop.\n\n- `run` **waits**"});
}

std::string hostile_page() {
  Example example({.mistake = Mistake::missing_edge});
  Trace& trace = example.trace;
  for (std::string& name : trace.names) name = hostile_name;
  trace.devices[0].name = trace.streams[0].label = trace.output = hostile_name;
  trace.sources[hostile_name] = hostile_name + "\n" + trace.sources["pipeline.cu"];
  for (Site& site : trace.sites) site.frames[0].file = hostile_name;
  Finding& finding = example.result.findings[0];
  finding.file = finding.message = finding.help = finding.detail = hostile_name;
  example.result.lab = example.result.questions[0].answer = hostile_name;
  return render_html(example.as_lab(), {.author = hostile_name, .writeup = hostile_name});
}

TEST(Page, HoldsItsWordsWithoutAScript) {
  const std::string page = lab_page();
  for (const char* words :
       {"measured on Made-up GPU", "40/100", "this download may run before its kernel",
        "Chunks overlap", "How long in series?", "was 2.27 ms", "an upload and a download at once",
        "best is 16 pieces", "<h3>Where the syncs are</h3>", "transform&lt;&lt;&lt;k.blocks"}) {
    EXPECT_NE(page.find(words), page.npos) << words;
  }
  EXPECT_EQ(hostile_page().find("<img"), page.npos);
}

// $OVERLAB_PAGES names a folder in which to keep the pages.
TEST(Page, WorksInChromium) {
  const fs::path scripts = test::source_dir() / "tests/report/browser";
  const bool has_chromium = std::getenv("CHROMIUM") || !sandbox::find_program("chromium").empty();
  if (!has_chromium || sandbox::find_program("node").empty() ||
      !fs::exists(scripts / "node_modules" / "playwright-core")) {
    GTEST_SKIP() << "needs chromium, node, and tests/report/browser/install to have been run";
  }
  const TempDir scratch;
  const char* kept = std::getenv("OVERLAB_PAGES");
  const fs::path folder = kept != nullptr ? kept : scratch.path();
  write_file(folder / "lab.html", lab_page());
  write_file(folder / "hostile.html", hostile_page());
  write_file(folder / "empty.html", render_html({"nothing", Trace(), Analysis()}));
  write_file(folder / "large.html", render_html(Example({.chunks = 33'334}).as_trace()));
  const sandbox::Outcome outcome = sandbox::run({.argv = {"node", scripts / "page_test.js", folder},
                                                 .limits = {.time = std::chrono::minutes(4)}});
  EXPECT_TRUE(outcome.succeeded()) << outcome.output;
}

}  // namespace
}  // namespace overlab::report
