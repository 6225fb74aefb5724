#include <fcntl.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "base/descriptor.h"
#include "base/json.h"
#include "base/text.h"
#include "example.h"
#include "report/json.h"
#include "report/markup.h"
#include "report/perfetto.h"
#include "report/terminal.h"

namespace overlab::report {
namespace {

using samples::Mistake;

testing::AssertionResult holds(const std::string& text, std::string_view part) {
  return testing::AssertionResult(text.find(part) != text.npos) << text;
}

TEST(Terminal, ShowsScoreTimelineFindingAndMarks) {
  const Example example({.mistake = Mistake::sync_each_chunk});
  EXPECT_EQ(render_terminal(example.as_lab(), {}), R"(made-up-lab: 40/100 (measured on Made-up GPU)

  upload     00      111      22      33      44      555      66      77
  kernel       0000     111     222     3333    4444     555     666     7777
  download         00      11      222      33      44      55      666      77
  host waits ------------------------------------------------------------------
  key        chunks 0 to 7
             2.27 ms measured; the model says that 1.12 ms is possible

error[early-sync]: the host waits here 8 times, so no chunk starts until the
  last has finished
  --> pipeline.cu:7
   |
 7 |     if (job.careful) cudaDeviceSynchronize();
   |     ^ costs about 1.20 ms of 2.27 ms
   = help: submit every chunk first, and wait once where the results are read

Criteria
  met        correct: The output is right                                  40/40
  missed     overlap: Chunks overlap                                        0/60
             early-sync

Questions
  wrong      serial: How long in series?
             your answer: 19
             3 x 9

Scored by a person
  deferred   writeup: The write-up                                          -/20
)");
}

TEST(Terminal, ARaceQuotesBothLines) {
  const Example example({.mistake = Mistake::missing_edge});
  const std::string text = render_terminal(example.as_trace(), {});
  EXPECT_TRUE(holds(text, "pipeline: 1 error (measured on Made-up GPU)\n"));
  EXPECT_TRUE(holds(text, "  --> pipeline.cu:6\n"));
  EXPECT_TRUE(holds(text, "k.n);\n   |     - this kernel writes the same bytes\n"));
  EXPECT_TRUE(holds(text, "   | right on this run, wrong when line 5 runs 2 ms late\n"));
}

TEST(Terminal, LeavesAProgramsStartUpOutOfTheSketch) {
  Example example({});
  example.trace.has_addresses = false;
  EXPECT_FALSE(holds(render_terminal(example.as_trace(), {}), "are drawn"));
  example.trace.operations[0].start -= 50 * millisecond;
  example.trace.operations[0].end -= 50 * millisecond;
  const std::string text = render_terminal(example.as_trace(), {});
  EXPECT_TRUE(holds(text, "  kernel     " + std::string(61, '#') + "\n"));
  EXPECT_TRUE(holds(text, "the last 1.04 ms are drawn"));
}

TEST(Terminal, ListsThePhasesAndDrawsTheOneThatMatters) {
  Example example({.chunks = 2});
  example.analysis.phases = {
      {"serial\x1b", PhaseRole::baseline, 0, 3, {.span_ms = 2, .kernels = 1, .copies = 2}, 1},
      {"streamed", PhaseRole::work, 3, 7, {.span_ms = 1, .overlap = 0.8, .kernels = 1}, 4}};
  example.analysis.shown_phase = 1;
  const std::string text = render_terminal(example.as_trace(), {});
  EXPECT_TRUE(holds(
      text, "> streamed                  work      1.00 ms      80%        1       0        4\n"));
  EXPECT_TRUE(holds(text, "this is phase 2 of 2, streamed"));
  EXPECT_FALSE(holds(text, "\x1b"));
  const json::Value phases = json::Value::parse(render_json(example.as_trace()), "json")["phases"];
  EXPECT_EQ(phases.items().at(0)["role"].string(), "baseline");
  EXPECT_EQ(phases.items().at(1)["streams"].integer(), 4);
}

TEST(Terminal, LightMarksComeWithAKey) {
  Example example({.mistake = Mistake::sync_each_chunk});
  example.trace.operations[0].end = example.trace.operations[0].start + microsecond;
  EXPECT_TRUE(holds(render_terminal(example.as_lab(), {}),
                    "\n  key        chunks 0 to 7; # running, . briefly; - waiting, . briefly\n"));
}

TEST(Terminal, DrawsBlocksWhereChunksAreTooManyToNumber) {
  EXPECT_TRUE(holds(render_terminal(Example({.chunks = 12}).as_trace(), {}),
                    "chunks 0 to 11, by their last digit"));
  const std::string text = render_terminal(Example({.chunks = 100}).as_trace(), {});
  EXPECT_TRUE(holds(text, std::string(60, '#')));
  EXPECT_FALSE(holds(text, "chunks 0"));
}

TEST(Terminal, AGradedProgramHasItsSweepOutputAndPartialCredit) {
  Example example = Example::sweep({{1, 1, 4096, 4}, {2, 2, 2048, 2}, {4, 4, 1024, 1}});
  example.trace.output = "sums agree";
  example.result.criteria[1].score = 45;
  const std::string text = render_terminal(example.as_lab(), {.width = 64});
  EXPECT_TRUE(holds(text, R"(Measured time against streams
           1 ######################################## 4.00 ms
           2 #################### 2.00 ms
           4 ########## 1.00 ms
  Fastest: 4 streams, in 1.00 ms.
)"));
  EXPECT_TRUE(holds(text, "  > sums agree\nThe program exited with status 0.\n"));
  EXPECT_TRUE(holds(text, "  partly     overlap: Chunks overlap                       45/60\n"));
  const auto document = json::Value::parse(render_json(example.as_lab()), "report");
  EXPECT_EQ(document["phases"].items().size(), 3);
}

TEST(Terminal, APredictedTimeIsNeverCalledMeasured) {
  Example example({});
  example.trace.origin = Origin::sim;
  example.analysis.metrics.measured = false;
  const std::string text = render_terminal(example.as_lab(), {});
  EXPECT_TRUE(holds(text, "(predicted by the simulator)"));
  EXPECT_FALSE(holds(text, "measured"));
}

TEST(Terminal, AnUnjudgedResultHasAReasonAndNoScore) {
  Example example({});
  example.result = {.lab = "made-up-lab", .reason = "the GPU is busy"};
  const std::string text = render_terminal(example.as_lab(), {});
  EXPECT_TRUE(text.starts_with("made-up-lab: unjudged (")) << text;
  EXPECT_TRUE(text.ends_with("unjudged: the GPU is busy\n")) << text;
}

TEST(Terminal, OtherPeoplesTextCannotControlTheTerminal) {
  Example example({.mistake = Mistake::sync_each_chunk});
  const std::string hostile = "\x1b[2J\a\xC2\x9B\xE2\x80\xAE\xFF\r";
  example.trace.output = example.trace.devices[0].name = example.result.lab = hostile;
  example.trace.sources["pipeline.cu"] = "\n\n\n\n\n\n" + hostile;
  Finding& finding = example.result.findings[0];
  finding.message = finding.detail = example.result.questions[0].answer = hostile;
  const std::string text = render_terminal(example.as_lab(), {});
  for (const char c : text) ASSERT_TRUE(c == '\n' || (c >= ' ' && c <= '~')) << text;
  EXPECT_EQ(printable(hostile, {.unicode = true}), "<U+001B>[2J<U+0007><U+009B><U+202E>\uFFFD\n");
}

TEST(Terminal, FitsANarrowWindow) {
  const Example example({.mistake = Mistake::missing_edge});
  const std::string text = render_terminal(example.as_lab(), {.unicode = true, .width = 60});
  for (const std::string& line : split(text, '\n')) EXPECT_LE(columns(line), 60) << line;
  EXPECT_EQ(fit("流流流流流", 8, {.unicode = true}), "流流...");
}

TEST(Terminal, ComparesOnOneScale) {
  const Example before({.mistake = Mistake::sync_each_chunk});
  const Example after({});
  const std::string text = render_comparison(before.as_trace(), after.as_trace(), {});
  EXPECT_TRUE(holds(text, "  kernel       0000111222233344445556666777\n"));
  EXPECT_TRUE(holds(text, "  device span            2.27 ms     1.12 ms\n"));
  EXPECT_TRUE(holds(text, "Gone\n  early-sync       pipeline.cu:7\n"));
}

TEST(Style, ColourNeedsATerminalAndBlocksNeedUtf8) {
  const Descriptor terminal(::posix_openpt(O_RDWR | O_NOCTTY));
  if (!terminal) GTEST_SKIP() << "this machine gives no pseudo-terminal";
  const Descriptor file(::open("/dev/null", O_WRONLY));
  ::setenv("TERM", "xterm", 1);
  ::setenv("NO_COLOR", "", 1);
  ::setenv("LC_ALL", "en_GB.UTF-8", 1);
  EXPECT_TRUE(detect_style(terminal.get()).color);
  EXPECT_TRUE(detect_style(terminal.get()).unicode);
  EXPECT_FALSE(detect_style(file.get()).color);
  ::setenv("NO_COLOR", "1", 1);
  ::setenv("LC_ALL", "C", 1);
  EXPECT_FALSE(detect_style(terminal.get()).color);
  EXPECT_FALSE(detect_style(terminal.get()).unicode);
}

TEST(Json, GivesFindingsMetricsAndTheRunBefore) {
  const Example before({.mistake = Mistake::sync_each_chunk});
  const Example after({.chunks = 4});
  const Subject earlier = before.as_lab();
  const auto document = json::Value::parse(render_json(after.as_trace(), &earlier), "report");
  EXPECT_EQ(document["format"].integer(), 1);
  EXPECT_EQ(document["metrics"]["copies"].integer(), 8);
  EXPECT_TRUE(document["findings"].items().empty());
  EXPECT_EQ(document["before"]["score"].number(), 40);
  EXPECT_EQ(document["before"]["findings"].items().at(0)["code"].string(), "early-sync");
}

TEST(Perfetto, SlicesOfATrackAreDisjointAndFlowsEndInsideThem) {
  Example example({.stages = true});
  example.trace.operations[3].start -= 30 * microsecond;  // as a graph's branches overlap
  const auto document = json::Value::parse(render_perfetto(example.as_trace()), "export");
  std::map<std::int64_t, std::vector<std::pair<double, double>>> tracks;
  std::map<std::string, int> counts;
  for (const json::Value& event : document["traceEvents"].items()) {
    const std::string phase = event["ph"].string();
    ++counts[phase + " " + event["name"].string()];
    if (phase == "M") continue;
    auto& slices = tracks[event["tid"].integer()];
    const double time = event["ts"].number();
    if (phase == "X") {
      EXPECT_TRUE(slices.empty() || slices.back().second <= time);
      slices.emplace_back(time, time + event["dur"].number());
    } else {
      EXPECT_TRUE(std::ranges::any_of(
          slices, [&](const auto& slice) { return slice.first <= time && time < slice.second; }));
    }
  }
  EXPECT_EQ(counts["X transform"], 8);
  EXPECT_EQ(counts["s event"], 8);
  EXPECT_EQ(counts["f submit"], 24);
  EXPECT_EQ(counts["M thread_name"], 5);
}

TEST(Markdown, KeepsStructureAndEscapesTheRest) {
  EXPECT_EQ(
      from_markdown("# Why\r\none `<a>`\r\n**two** 2*3\n\n1. <b>\n```\nx < y\n```").str(),
      "<h3>Why</h3>\n<p>one <code>&lt;a&gt;</code>\n<strong>two</strong> 2*3</p>\n<ol>\n<li>\n"
      "<pre><code>&lt;b&gt;\n</code></pre>\n</li>\n</ol>\n<pre><code>x &lt; y\n</code></pre>\n");
  EXPECT_TRUE(contains(from_markdown("|a|b|\n|-|-|\n|1|2|").str(), "<td>2</td>"));
}

TEST(Markdown, LinksImagesAndHtmlStayText) {
  EXPECT_EQ(
      from_markdown("a vector<float> [![*b*](c.png)](javascript:d) <img onerror=e>").str(),
      "<p>a vector&lt;float&gt; <em>b</em> (c.png) (javascript:d) &lt;img onerror=e&gt;</p>\n");
  EXPECT_EQ(from_markdown("<script>\na\n</script>").str(),
            "<pre><code>&lt;script&gt;\na\n&lt;/script&gt;\n</code></pre>\n");
  EXPECT_TRUE(from_markdown(std::string(1 << 20, '>')).str().starts_with("<pre>&gt;"));
}

}  // namespace
}  // namespace overlab::report
