#include <gtest/gtest.h>

#include <cstdlib>

#include "app/staff/grading/outputs.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "example.h"
#include "model/format/file.h"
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
  trace.ranges = {{hostile_name, 0, 6}};
  example.result.lab = example.result.questions[0].answer = hostile_name;
  return render_html(example.as_lab(), {.author = hostile_name, .writeup = hostile_name});
}

/// A trace that a GPU made, with the analysis that `analyze` gives it.
struct Recorded {
  explicit Recorded(const std::string& path) : trace(load_trace(test::source_dir() / path)) {}
  Subject subject() const { return {"recorded", trace, analysis}; }

  Trace trace;
  Analysis analysis = analyze(trace);
};

/// Two versions of a program whose first calls are made in a header.
std::string edited_page() {
  const Recorded before("tests/programs/traces/missing-stream.json.gz");
  Recorded after("tests/programs/traces/missing-stream-fixed.json.gz");
  std::string& source = after.trace.sources.at("mistakes/missing-stream.cu");
  source = replace_all(source, "if (fixed) {", "if (true) {");
  const Subject earlier = before.subject();
  return render_html(after.subject(), {.before = &earlier});
}

/// A whole program, graded: a sweep with named ranges, in two files, with partial credit.
std::string program_page() {
  Example example = Example::sweep({{1, 1, 8 << 20, 4}, {2, 2, 4 << 20, 3}, {8, 8, 1 << 20, 2}});
  Trace& trace = example.trace;
  trace.origin = Origin::sim;
  trace.case_run = CaseRun{.lab = "made-up-lab", .solution = "folder", .id = "large"};
  trace.ranges = {{"load", 9, 12}, {"ProfilerStep#3", 9, 33}};
  trace.names.back() = "void add<" + std::string(400, 'T') + ">(float*)";
  trace.sources["main.cu"] = "int main() {\n  run(job);\n}\n";
  for (Site& site : trace.sites) site.frames.push_back({"main.cu", 2, "main"});
  example.result.criteria[1].score = 45;
  return render_html(example.as_lab());
}

/// Fourteen students' three labs, of which each student passes a different few.
void write_class_pages(const fs::path& folder) {
  const TempDir scratch;
  for (int student = 0; student < 14; ++student) {
    const std::string id = "a-student-with-a-long-name-" + std::to_string(student);
    write_file(scratch.path() / "class" / id / "solution.cu", "// overlab: move-the-sync\n");
  }
  const grading::Plan plan({.submissions = scratch.path() / "class",
                            .labs = {"move-the-sync", "stream-per-chunk", "missing-edge"},
                            .course = test::source_dir(),
                            .out = scratch.path() / "out"},
                           scratch.path() / "unpacked");
  grading::ClassMarks marks(plan.people.size());
  for (std::size_t student = 0; student < marks.size(); ++student) {
    for (std::size_t lab = 0; lab < 3; ++lab) {
      grading::Row row{.standing = grading::Standing::passed, .score = 100, .max_score = 100};
      if (student % (lab + 2) != 0) {
        row.standing = grading::Standing::failed;
        row.score = 40;
        row.errors = {lab == 2 ? Code::race : Code::early_sync};
      }
      if (student == 1) {
        row.ask_for_a_look("more than one file could be the solution");
        row.waiting = {{"writeup", 20, "yes"}};
      }
      marks[student].rows.push_back(row);
    }
  }
  write_file(folder / "class.html", grading::class_page(plan, marks, {}));
  write_file(folder / "notice.html", grading::notice_page(plan.people[0], plan.labs[0], {}));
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
  write_file(folder / "edited.html", edited_page());
  write_file(folder / "program.html", program_page());
  for (const auto& [page, trace] :
       {std::pair{"stream.html", "tests/programs/traces/missing-stream.json.gz"},
        {"edge.html", "tests/labs/recorded/07-missing-edge/starter.trace.json.gz"}}) {
    write_file(folder / page, render_html(Recorded(trace).subject()));
  }
  write_class_pages(folder);
  write_file(folder / "empty.html", render_html({"nothing", Trace(), Analysis()}));
  write_file(folder / "large.html",
             render_html(Example({.chunks = 33'334, .mistake = Mistake::missing_edge}).as_trace()));
  const sandbox::Outcome outcome = sandbox::run({.argv = {"node", scripts / "page_test.js", folder},
                                                 .limits = {.time = std::chrono::minutes(6)}});
  EXPECT_TRUE(outcome.succeeded()) << outcome.output;
}

}  // namespace
}  // namespace overlab::report
