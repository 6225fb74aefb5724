// Answers, write-ups and the limits on every YAML file.

#include "judge/course/written_work.h"

#include <fmt/core.h>

#include "judge/course/assignment.h"
#include "judge/course/small_course.h"
#include "judge/course/yaml.h"

namespace overlab::test {
namespace {

TEST(WrittenWork, AMistypedKeyCountsOnlyIfItCanMeanOneQuestion) {
  const Rubric rubric{.questions = {{"best-time"}, {"part1"}, {"copy"}, {"cost"}}};
  for (const char* key : {"best_time", "best time", "bets-time", "best-tim", "**best-times**"})
    EXPECT_EQ(match_answers({{key, "19"}}, rubric).answers, (Answers{{"best-time", "19"}})) << key;
  for (const char* key : {"best", "part2", "part", "cosy", "q1"})
    EXPECT_EQ(match_answers({{key, "19"}}, rubric).strays, std::vector<std::string>{key});
  EXPECT_EQ(match_answers({{"cost", "1"}, {"costs", "2"}}, rubric).answers,
            (Answers{{"cost", "1"}}));
  EXPECT_EQ(match_answers({{"csot", "1"}, {"costs", "2"}}, rubric).answers, Answers());
}

TEST_F(SmallCourse, FindsAnswersUnderANameLikeTheRightOne) {
  write_file(dir.path() / "w/My Answers (1).txt", "Tme: 19\n");
  EXPECT_EQ(answers_for(course().lab("1"), dir.path() / "w/a.cu"), (Answers{{"time", "19"}}));
  write_file(dir.path() / "w/answers.yaml", "time: 20\n");
  EXPECT_EQ(answers_for(course().lab("1"), dir.path() / "w/a.cu"), (Answers{{"time", "20"}}));
}

TEST(WrittenWork, AFormIsBlankUntilItSaysSomethingNew) {
  const std::string form = "# Write-up\n\nSay where the syncs\nare.\n";
  for (const char* text : {"", " \n", "# Write-up\r\nSay where the syncs are.", "# Write-up\n"})
    EXPECT_FALSE(is_written(text, form)) << text;
  EXPECT_TRUE(is_written(form + "At the end.", form));
  EXPECT_TRUE(is_written("At the end.", ""));
}

TEST_F(SmallCourse, RefusesAHugeYamlFileByName) {
  const auto with_a_huge = [&](const std::string& name, const auto& step) {
    write_file(root / name, "");
    fs::resize_file(root / name, 20 << 20);
    EXPECT_HAS(refusal(step), name + " is larger than 256 KiB");
  };
  with_a_huge("assignments/hw.yaml", [&] { load_assignment(course(), "hw"); });
  with_a_huge("reference/01-first-steps/answers.yaml", [&] { course().lab("1"); });
  with_a_huge("rubric/02-second.yaml", [&] { course().lab("2"); });
  with_a_huge("w/answers.yaml", [&] { answers_beside(root / "w/solution.cu"); });
}

TEST(Yaml, RefusesWhatAliasesOrNestingMakeHuge) {
  const auto parse = [](const std::string& text) {
    return refusal([&] { yaml::Node::parse(text, "a.yaml"); });
  };
  std::string laughs = "k0: &a0 [[], []]\n";
  for (int i = 1; i < 25; ++i) laughs += fmt::format("k{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_HAS(parse(laughs), "past 20000 values");
  EXPECT_HAS(parse("a: &a " + std::string(100'000, 'x') + "\nb: [*a, *a, *a]"), "past 256 KiB");
  for (const std::size_t depth : {40, 5000})
    EXPECT_HAS(parse(std::string(depth, '[') + std::string(depth, ']')), "nested too deeply");
  EXPECT_EQ(parse_answers(laughs + "time: 19\n").at("time"), "19");
}

}  // namespace
}  // namespace overlab::test
