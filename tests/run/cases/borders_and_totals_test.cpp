// Answers whose pieces overlap, or that come down as an array and its total.
#include <gtest/gtest.h>

#include "app/staff/verify/cases.h"
#include "judge/course/course.h"
#include "run/check/check.h"
#include "support/paths.h"
#include "support/text.h"

namespace overlab::borders_and_totals_test {
namespace {

Lab lab_on(const std::string& name, const std::string& size, const std::string& piece) {
  Lab lab = Course().lab(name);
  lab.rubric.program->cases = {{.id = "large", .arguments = {size, piece}, .speed = true}};
  return lab;
}

Checked check_scene(const Lab& lab, const std::string& scene) {
  Checked checked =
      check::check(lab,
                   {.solution = test::source_dir() / "tests/programs/graded/borders-and-totals.cu",
                    .program_line = "-- {1} {2} " + scene},
                   {.backend = check::Backend::sim, .seed = 1});
  EXPECT_EQ(checked.result.reason, "") << scene;
  return checked;
}

WrongAnswer complaint(const Lab& lab, const std::string& scene) {
  return check_scene(lab, scene).trace.case_run->wrong.value_or(WrongAnswer());
}

TEST(BordersAndTotals, StagedPiecesBringTheirOwnHalos) {
  const Lab line = lab_on("halo", "7012", "701");
  EXPECT_EQ(complaint(line, "staged-halos").message, "");
  EXPECT_HAS(complaint(line, "staged-halos-too-thin").message, "result 700, at the end of chunk 0");
  const Lab image = lab_on("larger-than-memory", "37", "41");
  EXPECT_EQ(complaint(image, "staged-tiles").message, "");
  EXPECT_HAS(complaint(image, "staged-tiles-without-halos").message, "pixel 1 of row 7");
}

TEST(BordersAndTotals, AnArrayAndItsTotalAreOneAnswer) {
  for (const Lab& lab :
       {lab_on("partial-sums", "100", "256"), lab_on("partial-sums", "1000", "70")}) {
    EXPECT_EQ(complaint(lab, "total-after-a-baseline").message, "");
    EXPECT_EQ(complaint(lab, "total-fetched-again").message, "");
    EXPECT_EQ(complaint(lab, "total-three-times").message, "");
  }
}

TEST(BordersAndTotals, AWrongTotalIsBlamedWithTheCheckersAdvice) {
  const Lab lab = lab_on("partial-sums", "1000", "100");
  for (const char* scene : {"half-the-total", "half-the-total-after-a-baseline"}) {
    const WrongAnswer wrong = complaint(lab, scene);
    EXPECT_EQ(wrong.message, "the total is 500, but the squares add up to 1000") << scene;
    EXPECT_HAS(wrong.help, "bring all of them down") << scene;
  }
  EXPECT_HAS(complaint(lab, "no-total").message, "neither their total nor partial sums");
}

TEST(BordersAndTotals, TheTimeToBeatIsShownAndHeldToTheReferences) {
  Lab lab = lab_on("larger-than-memory", "37", "41");
  Scale& scale = lab.rubric.criteria.back().scale.value();
  scale.reference = 0.5;
  const Checked checked = check_scene(lab, "staged-tiles");
  EXPECT_HAS(checked.result.criteria.back().note, "the time to beat is the reference's 0.50 ms");

  const verify::Case reference{.lab = &lab, .solution = lab.solution()};
  EXPECT_HAS(verify::stale_figures(reference, checked).at(0), "model_ms is 0.5, and it is 0.0");
  scale.reference = checked.analysis.facts.at("model_ms").value;
  EXPECT_TRUE(verify::stale_figures(reference, checked).empty());
}

}  // namespace
}  // namespace overlab::borders_and_totals_test
