#include "base/controls.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "judge/course/assignment.h"
#include "judge/course/small_course.h"
#include "judge/score/result_json.h"
#include "judge/score/score.h"

namespace overlab::test {
namespace {

using namespace std::string_literals;

TEST(Digest, MatchesThePublishedVectors) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
  EXPECT_EQ(sha256(std::string(1'000'000, 'a')),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
  EXPECT_NE(Digest().add("ab").add("c").str(), Digest().add("a").add("bc").str());
}

TEST(Encoding, ReadsTextAsEditorsSaveIt) {
  for (const std::string& bytes :
       {"\xEF\xBB\xBFx\r\ny"s, "x\ry"s, "\xFF\xFEx\0\r\0\n\0y\0"s, "\xFE\xFF\0x\0\n\0y"s}) {
    EXPECT_EQ(decode_text(bytes), "x\ny");
  }
  EXPECT_EQ(decode_text("\0x\0\n\0y"s, "utf-16be"), "x\ny");
  EXPECT_EQ(decode_text("\xD6\xD0\xCE\xC4", "gbk"), "中文");
  EXPECT_EQ(decode_text("M\xFCller", "windows-1252"), "Müller");
  EXPECT_EQ(decode_text("Müller", "windows-1252"), "Müller");
  EXPECT_THROW(check_encoding("klingon"), InputError);
}

TEST(Encoding, OtherBytesAreKeptUnread) {
  const std::string bytes = "// \xD6\xA3\x95\\ \nputs(\"\xE9\\n\"); \\\n";
  const std::string text = decode_text(bytes);
  EXPECT_EQ(valid_utf8(text), text);
  EXPECT_EQ(without_controls(text), "// %D6%A3%95%5C  puts(\"%E9\\n\"); \\ ");
  EXPECT_EQ(without_controls(to_utf8("\xC2\x9B\x95\\"), UnreadBytes::restored), "\xC2\x9B\x95\\");
  EXPECT_FALSE(has_unread("中文"));
}

TEST(Encoding, AnAnswerIsReadPastUnreadPunctuation) {
  EXPECT_EQ(parse_answers("# \xD6\xD0\none\xA3\xBA 19\ntwo:\xA0 b\n"),
            (Answers{{"one", "19"}, {"two", "b"}}));
}

TEST(Rubric, ItMayBePastedWithNoBreakSpaces) {
  const TempDir folder;
  write_file(folder.path() / "r.yaml", replace_all(small_rubric, " ", "\u00A0"));
  const std::string text = yaml::read_text(folder.path() / "r.yaml");
  EXPECT_EQ(parse_rubric(yaml::Node::parse(text, "r.yaml")).points, 100);
}

TEST(Rubric, AFaultNamesItsFileLineAndKey) {
  const auto with = [](const std::string& from, const std::string& to) {
    std::string text = small_rubric;
    return refusal([&] {
      parse_rubric(yaml::Node::parse(text.replace(text.find(from), from.size(), to), "r.yaml"));
    });
  };
  EXPECT_HAS(with("points: 15", "pionts: 15"),
             "r.yaml:8: 'pionts' is not a key here; did you mean 'points'?");
  EXPECT_HAS(
      with("points: 15", "points: 16"),
      "r.yaml:3: 'points' is 100, but the criteria, questions and manual items add up to 101");
  EXPECT_HAS(with("points: 15", "points: many"), "r.yaml:8: 'points' must be a number");
  EXPECT_HAS(with("points: 15", "points: -15"), "r.yaml:8: 'points' must not be negative");
  EXPECT_HAS(with("points: 15", "points: 15\n    points: 15"), "r.yaml:9: 'points' is given twice");
  EXPECT_HAS(
      with("[early-sync]", "[erly-sync]"),
      "r.yaml:6: 'without' names 'erly-sync', which is not a finding; did you mean 'early-sync'?");
  EXPECT_HAS(with("leaked_pinned", "leaked_pined"), "r.yaml:11: 'fact' names 'leaked_pined'");
  EXPECT_HAS(with("needs: [correct]", "needs: [waits]"), "r.yaml:6: 'needs' names 'waits'");
  EXPECT_HAS(with("id: pick", "id: tidy"), "r.yaml:18: 'id' 'tidy' is used twice");
  EXPECT_HAS(with("at_most: 0, ", ""), "r.yaml:11: 'fact' needs 'at_least' or 'at_most'");
  EXPECT_HAS(with("driver: plain\n", ""), "r.yaml:1: 'driver' is missing");
  EXPECT_HAS(with("[race]}", "[race}"), "r.yaml:5: this is not valid YAML");
  EXPECT_HAS(with("title: First", "title: &a [*a]"), "nested too deeply");
}

TEST_F(SmallCourse, RefusesARubricThatNamesWhatIsNotThere) {
  write_file(root / "labs/01-first-steps/lab.h", "__global__ void transform(float* data);\n");
  const auto with = [&](const std::string& from, const std::string& to) {
    std::string text = small_rubric;
    write_file(root / "rubric/01-first-steps.yaml", text.replace(text.find(from), from.size(), to));
    return refusal([&] { course().lab("1"); });
  };
  EXPECT_HAS(with("plain", "plian"), "first-steps.yaml:2: 'driver' is 'plian', but there is no");
  EXPECT_HAS(with("leaked_pinned", "launches:transfrom"),
             "first-steps.yaml:11: 'fact' names 'transfrom', which is not a kernel of this lab; "
             "did you mean 'transform'?");
  EXPECT_HAS(with("leaked_pinned", "run_calls:cudaFree|cudaStreamCreat"),
             "'cudaStreamCreat', which is not a function of the CUDA runtime; "
             "did you mean 'cudaStreamCreate'?");
  EXPECT_HAS(with("leaked_pinned", "calls:cudaFree| cudaMalloc"), "did you mean 'cudaMalloc'?");
  for (const char* fact : {"launches:transform", "calls:cudaMemcpy2DAsync|cudaFree|memcpy"}) {
    EXPECT_HAS(with("leaked_pinned", fact), "nothing was refused");
  }
}

TEST_F(SmallCourse, FindsALabHoweverItIsNamed) {
  for (const char* word : {"1", "01", "first-steps", "First_Steps", "01-first-steps/"}) {
    EXPECT_EQ(course().lab(word).name, "first-steps");
  }
  EXPECT_HAS(refusal([&] { course().lab("frist-steps"); }), "did you mean 'first-steps'?");
  EXPECT_HAS(refusal([&] { course().lab("3"); }), "from 1 to 2");

  const Course labs = course();
  EXPECT_EQ(labs.infer("/w/02-second/solution.cu", "// overlab: first-steps")->number, 2);
  EXPECT_EQ(labs.infer("/w/2/x.cu", "\xEF\xBB\xBF//overlab: first-steps\r\n")->number, 1);
  EXPECT_EQ(labs.infer("/w/02-second/right/x.cu", "")->number, 2);
  EXPECT_EQ(labs.infer("/second/ada/x.cu", ""), nullptr);
}

TEST_F(SmallCourse, WhatRunsAndHowItIsScoredHaveTheirOwnVersions) {
  const LabVersion first = course().lab("1").version;
  write_file(root / "rubric/01-first-steps.yaml", small_rubric + "thresholds: {wait_cost: 0.1}\n");
  const LabVersion second = course().lab("1").version;
  EXPECT_EQ(second.runs, first.runs);
  EXPECT_NE(second.scoring, first.scoring);
  write_file(root / "labs/drivers/plain.cu", "// another\n");
  EXPECT_NE(course().lab("1").version.runs, second.runs);
  EXPECT_EQ(course().lab("1").version.scoring, second.scoring);
}

TEST_F(SmallCourse, ReadsAnAssignment) {
  write_file(root / "assignments/hw.yaml",
             "title: Homework\nlabs: [1, {lab: second, weight: 3}]\n");
  const Assignment assignment = load_assignment(course(), "hw");
  EXPECT_EQ(assignment.column, "Homework");
  EXPECT_EQ(assignment.labs.at(0).lab, "first-steps");
  EXPECT_EQ(assignment.labs.at(1).weight, 3);
  write_file(root / "assignments/hw.yaml", "labs:\n  - first-steps\n  - secnd\n");
  EXPECT_HAS(refusal([&] { load_assignment(course(), "hw"); }),
             "hw.yaml:3: 'labs' is wrong: there is no lab 'secnd'");
}

TEST_F(SmallCourse, ForgivesHowAnAnswerIsWritten) {
  const Lab lab = course().lab("1");
  const auto right = [&](int index, const char* given) {
    const Question& question = lab.rubric.questions.at(index);
    return is_right(question, lab.key->at(question.id), given);
  };
  for (const char* given : {"19.5", "19,5", "19.55 ms", "19.5MS"})
    EXPECT_TRUE(right(0, given)) << given;
  for (const char* given : {"19", "19.5 s", "19.5 or 27", "nan"})
    EXPECT_FALSE(right(0, given)) << given;
  for (const char* given : {"a, c", "CA", "(a) and (c)"}) EXPECT_TRUE(right(1, given)) << given;
  for (const char* given : {"a", "a b c", "The host", "?"}) EXPECT_FALSE(right(1, given)) << given;

  const Answers both = {{"time", "19"}, {"pick", "a, c"}};
  for (const char* text :
       {"time: 19\npick: [a, c]\n", "time:19\npick:a, c\n", "time：１９\npick:\u00A0ａ， c",
        "time:19\npick: a, c # sure\n", "\tTime = 19\r\n pick: \"a, c\n",
        "time: {answer: 19}\npick:\n  - a\n  - c\n"}) {
    EXPECT_EQ(parse_answers(text), both) << text;
  }
  EXPECT_EQ(parse_answers(blank_answers(lab.rubric)), Answers());
}

class Scoring : public SmallCourse {
 protected:
  Scoring() {
    trace.lab.emplace().entry_points["run"] = {.file = "s.cu", .line = 20};
    trace.lab->seed = ~std::uint64_t{0};
    analysis.facts["leaked_pinned"] = {};
  }

  Result with(const std::vector<Code>& errors, const std::optional<Answers>& answers = {}) {
    Analysis found = analysis;
    for (const Code code : errors)
      found.findings.push_back({.code = code, .file = "s.cu", .line = 3});
    return score(lab, trace, found, answers);
  }

  Lab lab = course().lab("1");
  Trace trace;
  Analysis analysis;
};

TEST_F(Scoring, EveryErrorCostsAndWhatIsDeferredDoesNot) {
  const Result clean = with({});
  EXPECT_EQ(clean.status, Status::passed);
  EXPECT_EQ(clean.score, 80);
  EXPECT_EQ(clean.max_score, 80);
  EXPECT_EQ(with({Code::early_sync}).score, 55);
  EXPECT_EQ(with({Code::race}).score, 0);
  EXPECT_EQ(with({Code::race}).criteria[1].outcome, Verdict::skipped);
  // No criterion names these two.
  EXPECT_EQ(with({Code::wrong_result}).score, 0);
  EXPECT_EQ(with({Code::pageable_copy}).score, 65);

  for (Criterion& criterion : lab.rubric.criteria) criterion.needs.clear();
  EXPECT_EQ(with({Code::race}).score, 40);
  EXPECT_EQ(with({Code::crash}).score, 0);
}

TEST_F(Scoring, ABrokenBoundRaisesTheWarningAtItsLine) {
  analysis.findings = {
      {.code = Code::leak, .severity = Severity::warning, .file = "s.cu", .line = 20}};
  EXPECT_EQ(with({}).status, Status::passed);
  analysis.facts["leaked_pinned"].value = 2;
  const Result result = with({});
  EXPECT_EQ(result.score, 65);
  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_EQ(result.findings[0].severity, Severity::error);
  EXPECT_EQ(result.findings[0].message, "2 left pinned");
  EXPECT_EQ(with({Code::race}).findings.back().severity, Severity::warning);
}

TEST_F(Scoring, OurFaultIsNeverAZero) {
  analysis.facts.clear();
  EXPECT_EQ(with({}).status, Status::unjudged);
  analysis.unjudged = "records are missing";
  const Result result = with({Code::early_sync});
  EXPECT_EQ(exit_of(result), Exit::unjudged);
  EXPECT_EQ(result.findings.size(), 1);
  const auto document = json::Value::parse(encode_result(result), "");
  EXPECT_TRUE(document["score"].is_null());
  EXPECT_EQ(document["reason"].string(), "records are missing");
}

TEST_F(Scoring, QuestionsAndManualPointsCountOnceTheyAreKnown) {
  Result result = with({}, Answers{{"time", "19.5"}});
  EXPECT_EQ(result.score, 84);
  EXPECT_EQ(result.max_score, 90);
  EXPECT_EQ(result.questions[0].note, "Add them.");
  EXPECT_EQ(result.questions[1].outcome, Verdict::unanswered);
  EXPECT_THROW(award(result, "writeup", 11), InputError);
  award(result, "writeup", 7.5);
  EXPECT_EQ(result.score, 91.5);
  EXPECT_EQ(result.max_score, 100);

  lab.key.reset();
  EXPECT_EQ(with({}, Answers{{"time", "1"}}).status, Status::passed);
}

TEST_F(Scoring, AResultSurvivesItsJson) {
  analysis.findings = {{Code::race,
                        Severity::error,
                        "s.cu",
                        7,
                        8,
                        "what",
                        "how",
                        "more",
                        1.25,
                        {{"h.h", 2, "here"}},
                        {1},
                        {2, 3}}};
  analysis.metrics = {.measured = true, .span_ms = 2.39, .kernels = 8, .ideal_ms = 1.14};
  const std::string text = encode_result(with({}, Answers{{"pick", "b"}}));
  const Result back = decode_result(json::Value::parse(text, ""));
  EXPECT_EQ(encode_result(back), text);
  EXPECT_EQ(back.seed, ~std::uint64_t{0});
  EXPECT_EQ(back.findings.at(0).related.at(0).file, "h.h");
  EXPECT_EQ(back.findings.at(0).cost_ms, 1.25);
  EXPECT_EQ(back.metrics.ideal_ms, 1.14);
  EXPECT_EQ(back.questions.at(1).answer, "b");
}

}  // namespace
}  // namespace overlab::test
