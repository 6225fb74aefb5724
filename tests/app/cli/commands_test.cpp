// The student's and the instructor's commands, through the built program.

#include <gtest/gtest.h>

#include <thread>

#include "base/json.h"
#include "base/layout.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "judge/course/assignment.h"
#include "support/paths.h"
#include "support/text.h"

namespace overlab::test {
namespace {

class Commands : public testing::Test {
 protected:
  sandbox::Command command(std::vector<std::string> words, const fs::path& folder = {}) const {
    words.insert(words.begin(), program());
    return {.argv = words,
            .directory = dir.path() / folder,
            .environment = {{"OVERLAB_CACHE", layout::root() / "test-cache"}, {"LC_ALL", "C"}}};
  }

  std::string overlab(int code, const std::vector<std::string>& words,
                      const fs::path& folder = {}) const {
    const sandbox::Outcome outcome = sandbox::run(command(words, folder));
    EXPECT_EQ(outcome.code, code) << join(words, " ") << "\n" << outcome.output;
    return outcome.output;
  }

  TempDir dir;
  Course stock;
  std::string fixed = read_file(stock.lab("1").reference / "solution.cu");
  fs::path solution = dir.path() / "w/01-move-the-sync/solution.cu";
};

TEST_F(Commands, ExplainGuessesOnlyAtANearName) {
  EXPECT_HAS(overlab(2, {"explain", "erly-sink"}), "did you mean 'early-sync'?");
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "did you mean", overlab(2, {"explain", "join"}));
}

TEST_F(Commands, ExplainSaysWhatTechniqueTheLabAtHandAsksFor) {
  const std::string anywhere = overlab(0, {"explain", "wrong-technique"});
  EXPECT_HAS(anywhere, "cudaStreamWaitEvent");
  EXPECT_HAS(anywhere, "cudaGraphLaunch");

  const auto in_one_line = [](const std::string& text) {
    std::vector<std::string> lines;
    for (const std::string& line : split(text, '\n')) lines.emplace_back(trim(line));
    return join(lines, " ");
  };
  overlab(0, {"init", "w"});
  for (const LabName& name : stock.labs()) {
    const std::string said = overlab(0, {"explain", "wrong-technique"}, "w/" + name.folder);
    EXPECT_EQ(said, overlab(0, {"explain", "wrong-technique", name.name}));
    EXPECT_HAS(said, name.name);
    EXPECT_FALSE(contains(said, "Wrong:") || contains(said, "{value}")) << said;
    const Rubric rubric = stock.lab(name.name).rubric;
    for (const Criterion& criterion : rubric.criteria) {
      for (const Bound& bound : criterion.require) {
        if (bound.code != Code::wrong_technique) continue;
        EXPECT_HAS(in_one_line(said), bound.help);
      }
    }
  }
  EXPECT_HAS(overlab(2, {"explain", "wrong-technique", "no-such-lab"}), "no-such-lab");
}

TEST_F(Commands, AMistypedCommandLineSaysWhatToType) {
  EXPECT_HAS(overlab(2, {"check", "--wach"}), "did you mean --watch?");
  EXPECT_HAS(overlab(2, {"check", "--gpu"}), "no option --gpu\n");
  EXPECT_HAS(overlab(2, {"trace", "./a.out", "--foo"}), "put -- before the program");
  EXPECT_HAS(overlab(2, {"reset"}), "LAB is missing");
  EXPECT_HAS(overlab(2, {"grade", "--lab", "1", "class", "--out", "o"}), "--lab took class");
  EXPECT_HAS(overlab(2, {"grade", "class", "--lab", "1", "--out", "--rerun"}), "before --rerun");
  EXPECT_HAS(overlab(2, {"init"}), "Usage: overlab init DIR");
  EXPECT_HAS(overlab(2, {"build"}), "Usage: overlab build [PATH] --output PROGRAM");
  EXPECT_HAS(overlab(2, {"submit"}), "did you mean 'pack'?");
  EXPECT_EQ(overlab(0, {"help"}), overlab(0, {"--help"}));
  EXPECT_EQ(overlab(0, {"help", "check"}), overlab(0, {"check", "--help"}));
  EXPECT_HAS(overlab(0, {"hint", "--lab", "2"}), "pinned-memory, hint");
  for (const char* name : {"help", "check", "pack", "analyze", "trace", "grade", "verify"}) {
    const std::string help =
        name == std::string("help") ? overlab(0, {name}) : overlab(0, {name, "--help"});
    for (const std::string& line : split(help, '\n')) EXPECT_LE(line.size(), 80) << line;
  }
}

TEST_F(Commands, AnOptionTakenForAFlagOverwritesNoWork) {
  overlab(0, {"init", "w", "--assignment", "week1"});
  write_file(solution, fixed);
  const fs::path folder = solution.parent_path();
  for (const char* option : {"--html", "--save-trace"}) {
    EXPECT_HAS(overlab(2, {"check", option, "solution.cu"}, folder), "would overwrite solution.cu");
    EXPECT_HAS(overlab(2, {"check", option, "--json"}, folder), "needs its FILE before --json");
  }
  EXPECT_HAS(overlab(2, {"trace", "-o", "solution.cu", "--", "true"}, folder), "would overwrite");
  EXPECT_HAS(overlab(2, {"export", "gradescope", "--lab", "1", "-o", solution}), "would overwrite");
  EXPECT_EQ(read_file(solution), fixed);

  write_file(dir.path() / "profile.json", R"({"schemaVersion": 1, "traceEvents": []})");
  const std::string trace = source_dir() / "labs/19-pipeline/after.trace.json.gz";
  EXPECT_HAS(overlab(2, {"analyze", "--perfetto", "profile.json", trace}), "would overwrite");
  for (int again = 0; again < 2; ++again) {
    overlab(0, {"analyze", trace, "--perfetto", "out.json.gz", "--html", "out.txt"});
  }
}

TEST_F(Commands, AWriteUpAloneIsHandedIn) {
  overlab(0, {"init", "w"});
  write_file(dir.path() / "w/19-pipeline/writeup.md", "The uploads wait for the kernels.\n");
  EXPECT_HAS(overlab(0, {"pack", "--backend", "sim"}, "w"), "pipeline-handin.zip");
}

TEST_F(Commands, AnswersAreNeverDroppedInSilence) {
  overlab(0, {"init", "w"});
  const fs::path answers = solution.parent_path() / "answers.yaml";
  write_file(answers, "serail: 27\nq2: 19\n");
  const std::string checked = overlab(1, {"check", answers, "--backend", "sim"});
  EXPECT_HAS(checked, "move-the-sync: 40/100");
  EXPECT_HAS(checked, "answers 'q2', which is not asked");
  EXPECT_HAS(checked, "answers 'serail', which is read as 'serial'");
  EXPECT_HAS(overlab(0, {"pack", "--backend", "sim"}, "w"),
             "answers 'serail', which is read as 'serial'");
}

TEST_F(Commands, InsideAnAuthorsCourseThatCourseIsMeant) {
  overlab(0, {"new-lab", "mine", "--course", "c"});
  EXPECT_HAS(overlab(0, {"list"}, "c/rubric"), "1  mine");
  EXPECT_HAS(overlab(0, {"handout", "../h"}, "c"), "and 1 lab,");
  overlab(0, {"init", "../w"}, "c");
  EXPECT_HAS(overlab(0, {"grade", "../w", "--lab", "1", "--out", "../o", "--backend", "sim"}, "c"),
             "grades.csv");
  EXPECT_HAS(read_file(dir.path() / "o/grades.csv"), ",mine,");
  for (const char* folder : {"c", "w"}) {
    EXPECT_HAS(overlab(2, {"verify", "move-the-sync"}, folder), "did you mean 'mine'?");
  }
  EXPECT_HAS(overlab(0, {"list"}, source_dir()), "19  pipeline");
}

TEST_F(Commands, AStudentGetsFromInitToHandIn) {
  std::string said = overlab(0, {"init", "w", "--assignment", "week1"});
  said += overlab(1, {"check", "--backend", "sim"}, "w");
  EXPECT_HAS(said, "overlab explain early-sync");
  said +=
      overlab(0, {"hint"}, "w") + overlab(0, {"explain", "early-sync"}) + overlab(0, {"list"}, "w");
  EXPECT_HAS(said, "40/100 early-sync");

  write_file(solution, fixed);
  said += overlab(0, {"check", "--backend", "sim"}, "w/01-move-the-sync");
  EXPECT_HAS(said, "cd ../02-pinned-memory");
  const auto labs = json::Value::parse(overlab(0, {"list", "--json"}, "w"), "list")["labs"].items();
  ASSERT_EQ(labs.size(), 3);
  EXPECT_EQ(labs[0]["status"].string(), "passed");
  EXPECT_EQ(labs[1]["status"].string(), "not-started");

  said += overlab(0, {"pack", "--backend", "sim"}, "w");
  EXPECT_HAS(said, "2 labs are short of full marks");
  EXPECT_HAS(read_file(dir.path() / "w/week1-handin.zip"), "PK");
  said += overlab(0, {"reset", "1"}, "w") + overlab(0, {"list"});
  EXPECT_EQ(read_file(dir.path() / "w/.overlab/backups/01-move-the-sync/solution.cu.1.bak"), fixed);

  for (const std::string& line : split(said, '\n')) {
    EXPECT_LE(line.size(), 80) << line;
    for (const char c : line) ASSERT_TRUE(c >= ' ' && c <= '~') << line;
  }
}

TEST_F(Commands, WatchSeesEveryWayOfSaving) {
  overlab(0, {"init", "w", "--assignment", "week1"});
  const fs::path log = dir.path() / "log";
  sandbox::Command watching = command({"check", "--watch", "--backend", "sim"}, "w");
  watching.argv.insert(watching.argv.begin(), {"sh", "-c", "exec \"$@\" >\"$0\" 2>&1", log});
  write_file(log, "");
  const sandbox::Process process(watching);

  std::size_t seen = 0;
  const auto next_report = [&] {
    for (int tenths = 0; tenths < 1200; ++tenths) {
      const std::string text = read_file(log).substr(seen);
      if (const std::size_t end = text.find("Watching"); end != std::string::npos) {
        seen += end + 1;
        return text.substr(0, end);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    return std::string("no report");
  };
  EXPECT_HAS(next_report(), "move-the-sync: 40/100");

  write_file(solution, fixed);  // by rename
  EXPECT_HAS(next_report(), "Next: lab 2");

  fs::remove(solution);
  std::this_thread::sleep_for(std::chrono::milliseconds(400));
  fs::copy_file(stock.lab("1").starter(), solution);
  EXPECT_HAS(next_report(), "move-the-sync: 40/100");

  const Lab second = stock.lab("2");
  fs::copy_file(second.reference / "solution.cu", dir.path() / "w" / second.folder / "solution.cu",
                fs::copy_options::overwrite_existing);  // in place
  EXPECT_HAS(next_report(), "pinned-memory: 100/100");
}

TEST_F(Commands, BuildMakesAProgramThatNamesTheStudentsFile) {
  write_file(solution, fixed);
  EXPECT_HAS(overlab(2, {"build", solution, "-o", solution}), "is not a program");
  overlab(0, {"build", solution, "-o", "prog"});
  EXPECT_NE(read_file(dir.path() / "prog").find(solution.parent_path()), std::string::npos);

  const sandbox::Outcome ran = sandbox::run({.argv = {dir.path() / "prog"}});
  if (fs::exists("/dev/nvidiactl") || fs::exists("/dev/dxg")) {
    EXPECT_TRUE(ran.succeeded()) << ran.output;
    EXPECT_HAS(ran.output, "its answer is right");
  } else {
    EXPECT_HAS(ran.output, "CUDA failed to find the lab's devices");
  }
}

TEST_F(Commands, ANewLabWithItsOwnKernelPassesVerify) {
  overlab(0, {"new-lab", "two-inputs", "--course", "my course"});
  EXPECT_HAS(read_file(dir.path() / "my course/labs/drivers/two-inputs.cu"),
             "__global__ void blend");
  overlab(0, {"verify", "--course", "my course", "--backend", "sim"});
  EXPECT_HAS(overlab(2, {"new-lab", "two-inputs", "--course", "my course"}),
             "has that lab already");
  EXPECT_HAS(overlab(0, {"new-lab", "another", "--course", "my course"}), "02-another");
  overlab(2, {"new-lab", "../escape", "--course", "my course"});

  // The rubric that the manual shows changes the score, with nothing rebuilt.
  const std::string manual = read_file(source_dir() / "docs/authors.md");
  const std::size_t start = manual.find("```yaml\n") + 8;
  write_file(dir.path() / "my course/rubric/01-two-inputs.yaml",
             manual.substr(start, manual.find("```", start) - start));
  const std::string report = overlab(1, {"check", "my course/reference/01-two-inputs", "--course",
                                         "my course", "--backend", "sim"});
  EXPECT_HAS(report, "two-inputs: 45/90");
  EXPECT_HAS(report, "run uses 8 streams, and this lab allows 4");
}

TEST_F(Commands, AHandoutHoldsNoAnswers) {
  overlab(0, {"handout", "h", "--source"});
  overlab(0, {"handout", "h/packaged", "--package", layout::root()});
  // Unpacked, so that the search reaches into the package.
  ASSERT_TRUE(sandbox::run({.argv = {"tar", "-xf", "overlab.tar.gz"},
                            .directory = dir.path() / "h/packaged"})
                  .succeeded());
  EXPECT_TRUE(is_file(dir.path() / "h/packaged/bin/overlab"));
  EXPECT_FALSE(fs::exists(dir.path() / "h/packaged/harness"));
  EXPECT_TRUE(is_file(dir.path() / "h/CMakeLists.txt"));
  std::string everything;
  for (const auto& entry : fs::recursive_directory_iterator(dir.path() / "h")) {
    EXPECT_NE(entry.path().filename(), "reference");
    EXPECT_NE(entry.path().filename(), answers_file);
    if (entry.is_regular_file()) everything += read_file(entry);
  }
  const std::string page = read_file(dir.path() / "h/packaged/docs/running.md");
  EXPECT_HAS(page, "](tracing.md");
  EXPECT_FALSE(contains(page, "](simulator.md"));
  const Course handout(dir.path() / "h");
  for (const LabName& name : stock.labs()) {
    const Lab lab = stock.lab(name.name);
    EXPECT_EQ(everything.find(read_file(lab.reference / "solution.cu")), std::string::npos)
        << name.name;
    EXPECT_FALSE(handout.lab(name.name).key);
    const Lab given = handout.lab(name.name);
    EXPECT_TRUE(given.driver.empty() ||
                given.driver.parent_path() == handout.dir() / "labs/drivers");
    if (lab.checker.parent_path().filename() == "checkers") {
      EXPECT_EQ(given.checker.parent_path(), handout.dir() / "labs/checkers");
    }
  }
  EXPECT_HAS(overlab(2, {"handout", "h", "--source"}), "is not empty");
  EXPECT_HAS(overlab(2, {"handout", "new", "--package", "h"}), "is not a package");
  EXPECT_HAS(overlab(2, {"handout", "new", "--package", "h/README.md"}), "cannot unpack");

  overlab(0, {"init", "w", "--course", "h"});
  write_file(solution, fixed);
  write_file(solution.parent_path() / answers_file, "serial: 27\n");
  const auto result =
      json::Value::parse(overlab(0, {"check", "--json", "--backend", "sim"}, "w"), "check");
  EXPECT_EQ(result["questions"].items().at(0)["status"].string(), "deferred");
}

TEST_F(Commands, TheStockAssignmentsCoverEveryLabOnce) {
  std::size_t labs = 0;
  for (const std::string& name : assignment_names(stock))
    labs += load_assignment(stock, name).labs.size();
  EXPECT_EQ(labs, stock.labs().size());
}

}  // namespace
}  // namespace overlab::test
