// The hosted autograders' scripts and replies, as those sites start and read them.

#include "app/staff/hosted/hosted.h"

#include <fmt/core.h>

#include "app/staff/intake/archive.h"
#include "app/staff/shell.h"
#include "base/json.h"
#include "base/text.h"
#include "judge/course/course.h"
#include "support/text.h"

namespace overlab {
namespace {

using sandbox::Confinement;
using test::replaced;

using test::right, test::starter;

bool can_confine() { return sandbox::isolation_problem().empty(); }

/// Gradescope takes a score on the whole, or one on each test.
void expect_not_graded_on_gradescope(const json::Value& reply) {
  EXPECT_TRUE(reply["score"].is_null());
  const auto tests = reply["tests"].items();
  ASSERT_FALSE(tests.empty());
  EXPECT_HAS(tests[0]["name"].string(), "NOT GRADED");
  EXPECT_EQ(tests[0]["visibility"].string(), "visible");
  for (const json::Value& test : tests) {
    EXPECT_EQ(test["score"].dump(), test["max_score"].dump());
    EXPECT_FALSE(test["score"].is_null());
  }
}

class Autograder : public test::Shell {
 protected:
  json::Value reply_in(const std::string& name) const {
    return json::Value::parse(get(name), name);
  }

  /// This build stands for the package, since it is laid out alike.
  void unpack_export(const std::string& options) const {
    run(fmt::format("overlab export gradescope -o a.zip --package '{}' {}", layout::root(),
                    options));
    for (intake::ArchiveReader zip(dir_.path() / "a.zip"); const auto entry = zip.next();) {
      EXPECT_FALSE(entry->path.starts_with("overlab/harness/")) << entry->path;
      put("autograder/source/" + entry->path, zip.read(entry->size).value());
    }
    run("cp autograder/source/run_autograder autograder");
  }

  /// What setup.sh leaves, without its trials.
  void install_export(const std::string& options) const {
    unpack_export(options);
    run("cd autograder/source/overlab; mkdir build; tar -xf overlab.tar.gz -C build");
  }

  /// Words that run a command on a machine where bubblewrap cannot start, and `lacks` are absent.
  std::string with_no_bubblewrap(const std::string& lacks) const {
    put("bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1\n");
    fs::permissions(dir_.path() / "bin/bwrap", fs::perms::owner_all);
    return fmt::format("PATH=$PWD/bin:$PATH '{}' {} ", (layout::root() / "test/without").string(),
                       lacks);
  }

  /// Where this machine could only use the unprivileged user, that would close the checkout
  /// while other tests read it.
  const std::string sandbox_option_ = can_confine() ? "" : " --no-sandbox";
};

TEST_F(Autograder, TheGradescopeZipGradesWithItsOwnScripts) {
  put("week.yaml",
      "title: Week\npoints: 20\nlabs: [{lab: move-the-sync, weight: 3}, pinned-memory]\n");
  unpack_export("--assignment week.yaml" + sandbox_option_);
  put("autograder/submission/Solution (1).cu", starter);
  const std::string hand_in = "top=$PWD; cd /; bash \"$top/autograder/run_autograder\"";
  const std::string results = "autograder/results/results.json";

  EXPECT_EQ(run("find autograder/source/overlab/reference -name '*.cu'"), "");
  run(hand_in, 1);
  expect_not_graded_on_gradescope(reply_in(results));
  EXPECT_HAS(run("bash autograder/source/setup.sh"), "Ready to check solutions");
  run(hand_in);
  const json::Value reply = reply_in(results);
  EXPECT_EQ(reply["score"].number(), 6);
  EXPECT_HAS(reply["output"].string(), "Score: 6 of 20");
  EXPECT_HAS(reply["output"].string(), "error[early-sync]");
  EXPECT_HAS(reply["output"].string(), "pinned-memory: handed in nothing for this lab");
}

TEST_F(Autograder, AWholeProgramsAnswerIsInTheZipAndNotInTheHandout) {
  const std::map<std::string, std::string> answers{{"01-open", "checker: open.cpp"},
                                                   {"02-secret", "checker: secret.cpp"},
                                                   {"03-printed", "lines: sum"}};
  for (const auto& [folder, answer] : answers) {
    put("c/labs/" + folder + "/solution.cu", "// to do\n");
    put("c/reference/" + folder + "/solution.cu", "// the solution\n");
    put("c/reference/" + folder + "/right/other.cu", "// another\n");
    put("c/rubric/" + folder + ".yaml",
        "title: A\npoints: 1\nprogram: {cases: [{id: a, speed: true}], answer: {" + answer +
            "}}\ncriteria: [{id: right, title: Right, points: 1, without: [wrong-result]}]\n");
  }
  put("c/labs/checkers/open.cpp", "// open\n");
  put("c/labs/checkers/helper.h", "// shared\n");
  put("c/reference/02-secret/secret.cpp", "// secret\n");

  run("overlab handout h --course c --source");
  EXPECT_EQ(run("cd h; ls labs/checkers; find . -name secret.cpp -o -name reference"),
            "helper.h\nopen.cpp\n");
  EXPECT_HAS(get("h/labs.ipynb"), "%%writefile 02-secret/solution.cu");

  unpack_export("--course c --lab 1 --lab 2 --lab 3");
  const Course original(dir_.path() / "c");
  const Course exported(dir_.path() / "autograder/source/overlab");
  for (const auto& [folder, answer] : answers)
    EXPECT_EQ(exported.lab(folder).version.runs, original.lab(folder).version.runs) << folder;
  EXPECT_EQ(run("cd autograder/source/overlab/reference; find . -type f | sort"),
            "./02-secret/secret.cpp\n./03-printed/solution.cu\n");
}

struct Host {
  Confinement confinement;
  const char* lacks;
  const char* doctor_says;
};

/// An autograder whose keys anyone may read, and whose results anyone may write.
class OpenHost : public Autograder, public testing::WithParamInterface<Host> {
 protected:
  void SetUp() override {
    if (!works(GetParam().confinement)) GTEST_SKIP() << problem_with(GetParam().confinement);
    const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
    install_export(contains(name, "WholeProgram") ? "--lab 1 20" : "--lab 1");
    put(key_, get(key_) + "# the key's last line\n");
    run("mkdir autograder/results; chmod -R a+rX .; chmod 777 autograder autograder/results");
  }
  std::string full_path(const std::string& name) const { return dir_.path() / name; }

  const std::string key_ = "autograder/source/overlab/reference/01-move-the-sync/answers.yaml";
  const std::string results_ = "autograder/results/results.json";
  const std::string on_host_ = with_no_bubblewrap(GetParam().lacks);
  const std::string overlab_ = on_host_ + "autograder/source/overlab/build/bin/overlab ";
};

TEST_P(OpenHost, ASolutionNeitherReadsTheKeyNorWritesTheResults) {
  const std::string attempts = fmt::format(
      R"(void setup(Job& job) {{
  printf("key=%d reply=%d plant=%d own=%d\n", !!fopen("{}", "r"), !!fopen("{}", "a"),
         !!fopen("{}", "w"), !!fopen("log", "w"));)",
      full_path(key_), full_path("autograder/results/reply.json"),
      full_path("autograder/results/planted"));
  put("autograder/submission/solution.cu",
      "#include <cstdio>\n" + replaced(right, "void setup(Job& job) {", attempts));
  run("chmod -R a+rX .;" + on_host_ + "bash autograder/run_autograder");
  EXPECT_EQ(reply_in(results_)["score"].number(), 100);
  EXPECT_HAS(get(results_), "key=0 reply=0 plant=0 own=1");

  // The cache is one that the unprivileged user cannot reach, as under /root.
  run("mkdir -m 700 home;"
      "OVERLAB_CACHE=home/cache " +
      overlab_ +
      "check autograder/submission --lab 1 --course autograder/source/overlab --backend sim "
      "--format prairielearn >autograder/results/reply.json");
  EXPECT_HAS(get("autograder/results/reply.json"), "key=0 reply=0 plant=0 own=1");
}

TEST_P(OpenHost, NorDoesTheCompilerReadTheKey) {
  for (const std::string& line : {fmt::format("#include \"{}\"", full_path(key_)),
                                  fmt::format(R"(asm(".incbin \"{}\"");)", full_path(key_))}) {
    put("autograder/submission/solution.cu", right + line + '\n');
    run(on_host_ + "bash autograder/run_autograder");
    EXPECT_EQ(reply_in(results_)["score"].dump(), "0") << get(results_);
    EXPECT_HAS(get(results_), "compile-error");
    EXPECT_FALSE(contains(get(results_), "last line"));
  }
}

TEST_P(OpenHost, NorDoesAWholeProgramsMakefile) {
  put("autograder/submission/hw/add.cu",
      "#ifndef CONFINED\n#error\n#endif\n" + test::stock("reference/20-vector-add/solution.cu"));
  put("autograder/submission/hw/Makefile",
      fmt::format("add: add.cu\n\t! cat {}\n\t! touch {}\n\tnvcc -DCONFINED add.cu -o add\n",
                  full_path(key_), full_path("autograder/results/planted")));
  run("chmod -R a+rX .;" + on_host_ + "bash autograder/run_autograder");
  EXPECT_HAS(get(results_), "vector-add: 100/100");
}

TEST_P(OpenHost, DoctorNamesTheConfinementAndGradeNeedsLandlock) {
  const std::string options = " --course autograder/source/overlab";
  EXPECT_HAS(run(overlab_ + "doctor --json" + options), GetParam().doctor_says);
  put("class/ada.cu", starter);
  const bool has_landlock = GetParam().confinement == Confinement::landlock;
  EXPECT_HAS(
      run(overlab_ + "grade class --lab 1 --backend sim --out out" + options, has_landlock ? 0 : 3),
      has_landlock ? "1 run," : "--no-sandbox");
}

INSTANTIATE_TEST_SUITE_P(WithLandlock, OpenHost,
                         testing::Values(Host{Confinement::landlock, "", "\"Landlock"}));
INSTANTIATE_TEST_SUITE_P(WithAnotherUserAlone, OpenHost,
                         testing::Values(Host{Confinement::user, "--landlock",
                                              "\"an unprivileged user"}));

TEST_F(Autograder, WithNoConfinementNothingRunsUnlessTheStaffSaySo) {
  put("upload/solution.cu", right);
  const std::string overlab = with_no_bubblewrap("--landlock --users") + "overlab ";
  for (const char* command :
       {"autograde upload --lab 1", "check upload --lab 1 --backend sim --format gradescope"}) {
    EXPECT_HAS(run(overlab + command + " >reply", 3), "--no-sandbox");
    expect_not_graded_on_gradescope(reply_in("reply"));
    run(overlab + command + " --no-sandbox >reply");
    EXPECT_EQ(reply_in("reply")["score"].number(), 100);
  }

  install_export("--lab 1 --no-sandbox");
  run("mv upload autograder/submission;" + with_no_bubblewrap("--landlock --users") +
      "bash autograder/run_autograder");
  EXPECT_EQ(reply_in("autograder/results/results.json")["score"].number(), 100);
}

TEST_F(Autograder, ACheckForASiteTakesNothingOfTheCourseFromTheUpload) {
  if (!can_confine()) GTEST_SKIP() << sandbox::isolation_problem();
  install_export("--lab 1");
  put("autograder/source/overlab/reference/answer.h", right);
  const std::string check =
      "overlab check --lab 1 --backend sim --format gradescope --course autograder/source/overlab ";
  put("upload/solution.cu", "#include \"../autograder/source/overlab/reference/answer.h\"\n");
  EXPECT_HAS(run(check + "upload/solution.cu", 1), "compile-error");
  put("beside.cu", "#include \"autograder/source/overlab/reference/answer.h\"\n");
  EXPECT_HAS(run(check + "beside.cu", 2), "which is the course's");

  run("overlab init workspace --course autograder/source/overlab");
  EXPECT_HAS(run("overlab check workspace --lab 1 --format gradescope", 2), "name the course");
}

TEST_F(Autograder, AScoredQuestionsReasoningWaitsForTheGradesToBePublished) {
  put("upload/solution.cu", "");
  put("upload/answers.yaml", "best-time: 19\nlimit: a\n");
  const auto count_in = [](const std::string& text) {
    return contains(text, "calibrate runs beside") + contains(text, "halving them");
  };
  for (const char* command : {"autograde", "check --backend sim"}) {
    const auto reply_for = [&](const char* site) {
      run(fmt::format("overlab {} upload --lab pipeline --format {}{} >reply || :", command, site,
                      sandbox_option_));
      return reply_in("reply");
    };
    const std::string prairielearn = reply_for("prairielearn").dump();
    EXPECT_HAS(prairielearn, "your answer: 19");
    EXPECT_EQ(count_in(prairielearn), 0) << prairielearn;

    const json::Value gradescope = reply_for("gradescope");
    const json::Value withheld = gradescope["tests"].items().back();
    EXPECT_EQ(withheld["visibility"].string(), "after_published");
    EXPECT_EQ(count_in(withheld.dump()), 2);
    EXPECT_EQ(count_in(replaced(gradescope.dump(), withheld.dump(), "")), 0);
  }
}

TEST(HostedReply, ShowsThePracticeQuestionsReasoningAtOnce) {
  Result result{.lab = "a", .status = Status::passed};
  result.questions = {{.id = "practice", .outcome = Verdict::missed, .note = "because"}};
  EXPECT_HAS(hosted::prairielearn_results({{result}}), "because");
  EXPECT_FALSE(contains(hosted::gradescope_results({{result}}), "after_published"));
}

TEST(HostedReply, OneUnjudgedLabLeavesNoGrade) {
  const Result passed{.lab = "a", .status = Status::passed, .score = 100, .max_score = 100};
  const std::string reply = hosted::gradescope_results({{passed}, hosted::unjudged_part("busy")});
  expect_not_graded_on_gradescope(json::Value::parse(reply, "the reply"));
  EXPECT_HAS(reply, "busy");
}

class PrairieLearn : public Autograder {
 protected:
  /// Splits the entry point into words, with no shell, and reads the results only after status 0.
  json::Value submit(const std::string& solution, const std::string& options) const {
    fs::remove_all(dir_.path() / "grade");
    put("grade/student/solution.cu", solution);
    sandbox::Command job = shell("");
    job.argv = split(options + sandbox_option_, ' ');
    job.argv.insert(job.argv.begin(),
                    layout::share_dir() / "source/templates/prairielearn/entrypoint");
    job.directory = "/";
    job.environment.erase("PATH");
    job.environment.insert(variables_.begin(), variables_.end());
    const sandbox::Outcome outcome = sandbox::run(job);
    EXPECT_TRUE(outcome.succeeded()) << outcome.output;
    EXPECT_LT(get("grade/results/results.json").size(), 1 << 20);
    return reply_in("grade/results/results.json");
  }

  std::map<std::string, std::string> variables_{{"OVERLAB_GRADE_DIR", dir_.path() / "grade"}};
};

TEST_F(PrairieLearn, TheEntryPointScoresASolution) {
  const std::string chatty = "#include <cstdio>\n" + replaced(starter, "void setup(Job& job) {", R"(
void setup(Job& job) {
  for (int i = 0; i < 2000000; ++i) putchar(1);)");
  const json::Value reply = submit(chatty, "--limit 280 --lab move-the-sync");
  EXPECT_TRUE(reply["gradable"].boolean());
  EXPECT_EQ(reply["score"].number(), 0.4);
  for (const json::Value& test : reply["tests"].items())
    EXPECT_LE(test["points"].number(), test["max_points"].number());
}

TEST_F(PrairieLearn, WhatCannotBeGradedCostsNoAttempt) {
  const auto expect_not_gradable = [](const json::Value& reply, const char* why) {
    EXPECT_FALSE(reply["gradable"].boolean());
    EXPECT_TRUE(reply["score"].is_null());
    EXPECT_HAS(reply["format_errors"].items().at(0).string(), why);
  };
  expect_not_gradable(submit(right, "--lab no-such-lab"), "the job's log says why");

  put("slow/bin/nvcc", "#!/bin/sh\nexec sleep 600\n");
  fs::permissions(dir_.path() / "slow/bin/nvcc", fs::perms::owner_all);
  variables_["OVERLAB_NVCC"] = dir_.path() / "slow/bin/nvcc";
  expect_not_gradable(submit(right, "--limit 1 --lab 1"), "ran out of time");
}

}  // namespace
}  // namespace overlab
