#include "app/student/workspace/workspace.h"

#include "app/student/workspace/explanations.h"
#include "app/student/workspace/pack.h"
#include "app/student/workspace/progress.h"
#include "app/student/workspace/target.h"
#include "base/text.h"
#include "judge/course/small_course.h"

namespace overlab::test {
namespace {

using namespace workspace;

class Student : public SmallCourse {
 protected:
  Student() { fs::current_path(home.root); }
  ~Student() override { fs::current_path(before); }

  static Target pass(const TargetRequest& request) {
    Target target = locate(request);
    remember(target, {.status = Status::passed});
    return target;
  }

  fs::path before = fs::current_path();
  Workspace home = init(dir.path() / "my work", course(), {}).workspace;
};

class WholeProgram : public ProgramCourse {
 protected:
  WholeProgram() { fs::current_path(home.root); }
  ~WholeProgram() override { fs::current_path(before); }

  fs::path before = fs::current_path();
  Workspace home = init(dir.path() / "my work", course(), {}).workspace;
};

TEST_F(WholeProgram, ItsFolderIsCheckedFollowedAndPacked) {
  write_file("03-sums/src/add.cu", "#include \"../add.h\"\nint main() { add(); }\n");
  write_file("03-sums/add.h", "void add();\n");
  write_file("03-sums/add.cpp", "void add() {}\n");
  write_file("03-sums/Makefile", "add: src/add.cu add.cpp\n");
  const Target target = locate({});
  EXPECT_EQ(target.solution, "03-sums");
  remember(target, {.status = Status::passed});
  EXPECT_TRUE(standings(home, course())[2].passed());

  Pack pack("");
  pack.add(target);
  EXPECT_EQ(join(pack.files(), " ", [](auto& file) { return file.first; }),
            "03-sums/Makefile 03-sums/add.cpp 03-sums/add.h 03-sums/src/add.cu overlab-pack.json");

  write_file("03-sums/add.cpp", "void add() { }\n");
  EXPECT_FALSE(standings(home, course())[2].passed());
  fs::current_path("03-sums/src");
  EXPECT_EQ(locate({}).solution, "..");
}

TEST_F(WholeProgram, AFolderElsewhereIsKnownByItsMarker) {
  const fs::path repository = dir.path() / "repository";
  write_file(repository / "hw/a.cu", "int main() {}\n");
  EXPECT_HAS(refusal([&] { locate({repository, "", root}); }), "with --lab");
  EXPECT_EQ(locate({repository, "sums", root}).solution, repository);
  write_file(repository / "hw/b.cu", "// overlab: scales\nint main() { }\n");
  EXPECT_EQ(locate({repository, "", root}).lab.name, "scales");
  EXPECT_HAS(refusal([&] { locate({"", "second", "", "-- 4"}); }), "--program is for a lab");
}

TEST_F(Student, InitAddsWhatIsMissingAndNothingElse) {
  write_file("01-first-steps/solution.cu", "mine");
  fs::remove("02-second/lab.h");
  EXPECT_EQ(init(".", course(), {}).written, 1);
  EXPECT_EQ(read_file("01-first-steps/solution.cu"), "mine");
  EXPECT_EQ(answers_beside("01-first-steps/solution.cu"), Answers());
}

TEST_F(Student, TheLabAtHandFollowsTheWork) {
  EXPECT_EQ(locate({}).solution, "01-first-steps/solution.cu");
  EXPECT_HAS(next_step(pass({}), {.status = Status::passed}), "Read 02-second/README.md");
  EXPECT_EQ(locate({}).lab.number, 2);
  write_file("01-first-steps/solution.cu", "// edited after it passed");
  EXPECT_EQ(locate({}).lab.number, 1);
  EXPECT_EQ(locate({.path = "second"}).lab.number, 2);

  fs::current_path("01-first-steps");
  EXPECT_HAS(next_step(pass({}), {.status = Status::passed}), "cd ../02-second");
  EXPECT_EQ(locate({}).solution, "solution.cu");
  EXPECT_EQ(locate({.lab = "2"}).solution, "../02-second/solution.cu");
  EXPECT_HAS(next_step(pass({.lab = "2"}), {.status = Status::passed}), "overlab pack");
}

TEST_F(Student, ALooseFileNeedsItsMarkerOrItsLab) {
  const TargetRequest loose{.path = dir.path() / "loose", .course = root};
  write_file(dir.path() / "loose/Mine.CU", "// overlab: second\n");
  EXPECT_EQ(locate(loose).lab.number, 2);
  EXPECT_EQ(locate(loose).workspace, "");
  write_file(dir.path() / "loose/Mine.CU", "");
  EXPECT_HAS(refusal([&] { locate(loose); }), "--lab");
  write_file(dir.path() / "loose/other.cu", "");
  EXPECT_HAS(refusal([&] { locate(loose); }), "any of Mine.CU, other.cu");
  EXPECT_HAS(refusal([&] { locate({.path = "nope.cu"}); }), "no file or folder nope.cu");
}

TEST_F(Student, HintsFollowTheLastFindings) {
  const Target target = locate({});
  const fs::path file = progress_file(home.root, target.course, target.lab);
  Progress progress;
  EXPECT_EQ(take_hint(target.lab.rubric, progress), 0);
  save_progress(file, progress);
  remember(target, {.status = Status::failed, .findings = {{.code = Code::race}}});
  progress = load_progress(file);
  EXPECT_EQ(take_hint(target.lab.rubric, progress), 2);
  EXPECT_EQ(take_hint(target.lab.rubric, progress), 1);
  EXPECT_EQ(take_hint(target.lab.rubric, progress), std::nullopt);

  write_file(file, "{\"state\": 7");
  EXPECT_EQ(load_progress(file).state, "");
}

TEST_F(Student, ResetKeepsEveryVersion) {
  const Lab lab = course().lab("1");
  std::vector<fs::path> backups;
  for (const char* text : {"one", "two"}) {
    write_file("01-first-steps/solution.cu", text);
    backups.push_back(reset(home, lab).at(0));
  }
  EXPECT_EQ(read_file(backups[0]), "one");
  EXPECT_EQ(read_file(backups[1]), "two");
  EXPECT_EQ(read_file("01-first-steps/solution.cu"), read_file(lab.starter()));
  write_file("01-first-steps/writeup.md", "mine");
  fs::remove("01-first-steps/answers.yaml");
  EXPECT_TRUE(reset(home, lab).empty());
  EXPECT_EQ(read_file("01-first-steps/writeup.md"), "mine");
  EXPECT_TRUE(fs::exists("01-first-steps/answers.yaml"));
}

TEST_F(Student, APackHoldsAllThatGradingNeeds) {
  write_file("01-first-steps/solution.cu", "#include \"lab.h\"\n#include \"../../shared.h\"\n");
  write_file("../shared.h", "int shared;\n");
  write_file("01-first-steps/answers.yaml", "time:19.5\n");
  Pack pack("hw");
  const std::string reminders = join(pack.add(locate({})), "\n");
  EXPECT_HAS(reminders, "1 question not answered");
  EXPECT_HAS(reminders, "writeup.md is not written yet");

  std::vector<std::string> names;
  for (const auto& file : pack.files()) names.push_back(file.first);
  EXPECT_EQ(join(names, " "),
            "overlab-pack.json shared.h work/01-first-steps/answers.yaml "
            "work/01-first-steps/solution.cu work/01-first-steps/writeup.md");
  EXPECT_EQ(parse_answers(pack.files().at(names[2])), (Answers{{"time", "19.5"}}));
}

TEST(Explanations, FitEightyColumns) {
  for (const std::string& name : code_names()) {
    const Explanation text = explain(*parse_code(name));
    EXPECT_LE(name.size() + 2 + text.summary.size(), 80) << name;
    EXPECT_NE(text.wrong, text.right);
    for (const std::string& line :
         split(std::string(text.wrong) + "\n" + std::string(text.right), '\n')) {
      EXPECT_LE(line.size(), 76) << line;
    }
  }
}

}  // namespace
}  // namespace overlab::test
