// Excuses, penalties, partners, copied work and write-ups, as a TA meets them in `overlab grade`.

#include <gtest/gtest.h>

#include "app/staff/shell.h"
#include "base/text.h"
#include "support/text.h"

namespace overlab {
namespace {

using test::replaced;
using test::stock;

class Week : public test::Shell {
 protected:
  void SetUp() override {
    put("roster.csv",
        "Student,ID,Section,Week (7)\nPoints Possible,,,100\nAda Example,101,A,\n"
        "Bo Sample,102,A,\nCy Madeup,103,A,\nDi Fiction,104,A,\n");
  }
  /// The summary or the error, on one line.
  std::string grade(const std::string& options, int status = 0) const {
    const char* confined = sandbox::isolation_problem().empty() ? "" : " --no-sandbox";
    const std::string printed =
        run("overlab grade class --out out --backend sim " + options + confined, status);
    std::vector<std::string> lines = split(printed, '\n');
    std::erase_if(lines,
                  [](const std::string& line) { return line.starts_with('['); });  // progress
    std::vector<std::string> words = split(join(lines, " "), ' ');
    std::erase(words, "");
    return join(words, " ");
  }
  void decide(const std::string& rows) const {
    put("out/overrides.csv", "student,lab,set,value,reason\n" + rows);
  }
  std::string grades() const { return run("tail -n +2 out/grades.csv | cut -d, -f1,4,5"); }
  std::string uploaded() const { return run("tail -n +3 out/upload.csv | cut -d, -f2,4"); }

  /// The first lab alone, with more in its rubric.
  void make_course(const std::string& rubric) const {
    const std::string lab = "01-move-the-sync";
    for (const char* name : {"/lab.h", "/solution.cu"})
      put("course/labs/" + lab + name, stock("labs/" + lab + name));
    put("course/labs/" + lab + "/writeup.md", "# Explain it here\n");
    put("course/rubric/" + lab + ".yaml", rubric);
  }
  static std::string rubric_of(int points, const std::string& more = "") {
    const std::string rubric = stock("rubric/01-move-the-sync.yaml");
    return replaced(rubric.substr(0, rubric.find("\nquestions:")), "points: 100",
                    "points: " + std::to_string(points)) +
           '\n' + more;
  }

  const std::string one_lab_ = "--lab 1 --roster roster.csv --column Week";
  const std::string two_labs_ = "--lab 1 2 --roster roster.csv --column Week";
};

TEST_F(Week, PointsAndPercentagesFollowARescore) {
  make_course(rubric_of(100));
  put("class/101.cu", test::right);
  for (const char* id : {"102", "103"}) put(std::string("class/") + id + ".cu", test::starter);
  decide(
      "101,,deduct,10%,<b>late\n101,,add,2.5,found a typo\n102,,add,70,bonus\n"
      "103,,deduct,50,copied\n104,,add,5,bonus\n");
  const std::string options = one_lab_ + " --course course";
  EXPECT_HAS(grade(options), "your points do not count without a solution");
  EXPECT_EQ(uploaded(), "101,92.5\n102,100\n103,0\n104,\n");
  EXPECT_HAS(get("out/grades.csv"), "deducted 10 (10% of 100): <b>late; added 2.5: found a typo");
  EXPECT_HAS(get("out/results/101/move-the-sync/report.html"), "&lt;b&gt;late");

  make_course(replaced(rubric_of(200), "points: 40", "points: 140"));
  for (int time = 0; time < 2; ++time) {
    grade(options + " --rescore");
    EXPECT_EQ(grades(), "101,failed,182.5\n102,passed,200\n103,failed,90\n104,missing,\n");
  }
}

TEST_F(Week, AnExcusedLabLeavesTheMean) {
  for (const char* id : {"101", "102", "103"})
    put(std::string("class/") + id + "/solution.cu", test::right);
  grade(two_labs_);
  EXPECT_EQ(uploaded(), "101,50\n102,50\n103,50\n104,\n");
  decide("101,2,excuse,yes,ill\n102,2,excuse,no,\n103,1,excuse,yes,ill\n103,2,excuse,Yes,ill\n");
  const std::string summary = grade(two_labs_ + " --rescore");
  EXPECT_HAS(summary, "Cy Madeup (103), move-the-sync: 100 -> excused");
  EXPECT_HAS(summary, "excuse them in the gradebook");
  EXPECT_EQ(uploaded(), "101,100\n102,50\n104,\n");
}

TEST_F(Week, AnAmbiguousRowIsRefusedWithItsLine) {
  put("class/101.cu", test::right);
  put("class/Team.cu", test::right);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"101,,deduct,-5,late", "3: deduct takes points from 0 to 100"},
      {"101,,add,150%,bonus", "3: add takes points"},
      {"101,,add,5,", "3: a changed grade needs a reason"},
      {"101,,deduct,2,5%", "3: is the value 2,5%?"},
      {"101,,excuse,,ill", "3: excuse takes the value yes or no"},
      {"101,,excuse,perhaps,ill", "3: excuse takes the value yes or no"},
      {"101,,deduct,5,late\n101,,deduct,5,late", "4: out/overrides.csv:3 has a row of `deduct`"},
      {"Team,,deduct,5,late\n102,,deduct,1,idle", "4: out/overrides.csv:3 has a row of `deduct`"},
      {"101,,score,80,appeal\n101,,deduct,5,late", "4: `deduct` does not go with the `score`"},
      {"101,,add,5,bonus\n101,,excuse,yes,ill", "4: `excuse` does not go with the `add`"},
      {"Team,,excuse,yes,ill\n102,,score,5,x", "4: `score` does not go with the `excuse`"},
      {"101,1,join,104,", "3: a join is for all the labs"},
      {"101,,join,101,", "3: '101' and '101' are both 101"},
      {"101,,join,199,", "3: there is no student '199'"},
      {"101,,join,102,", "3: '102' has the work of the group Team"}};
  for (const auto& [rows, message] : cases) {
    decide("Team,,roster,102+103,\n" + rows + '\n');
    EXPECT_HAS(grade(one_lab_, 2), "overrides.csv:" + message);
  }
}

TEST_F(Week, WorkThatMayBeAThirdStudentsIsNotJoined) {
  put("class/exampleada_104_9001_solution.cu", test::right);
  put("class/samplebo_102_9002_solution.cu", test::right);
  decide("exampleada,,join,102,\n");
  EXPECT_HAS(grade(one_lab_, 2), "overrides.csv:2: one of these has the id of Di Fiction");
}

TEST_F(Week, AMemberIsExcusedFromWhatTheGroupGets) {
  put("class/Team.cu", test::right);
  decide("Team,,roster,101+102+103,\n101,,excuse,yes,in hospital\nTeam,,deduct,10,late\n");
  grade(one_lab_);
  EXPECT_EQ(grades(), "101,excused,\n102,failed,90\n103,failed,90\n104,missing,\n");
  EXPECT_EQ(run("ls out/to-compare/*/students"), "102\n");
}

TEST_F(Week, APartnerGetsTheGradeWithNoNewRun) {
  put("class/exampleada_101_9001_solution.cu", test::right);
  grade(one_lab_);
  decide("102,,join,101,partners\n103,,join,102,\n101+102+103,,deduct,5,late\n");
  const std::string summary = grade(one_lab_ + " --rescore");
  EXPECT_FALSE(contains(summary, "Identical")) << summary;
  EXPECT_EQ(uploaded(), "101,95\n102,95\n103,95\n104,\n");
  decide("");
  grade(one_lab_);
  EXPECT_EQ(grades(), "101,passed,100\n102,missing,\n103,missing,\n104,missing,\n");
}

TEST_F(Week, OnePartnersUploadDoesNotReplaceTheOthers) {
  put("class/exampleada_101_9001_solution.cu", test::right);
  put("class/samplebo_102_9002_solution.cu", test::starter + "// mine\n");
  grade(one_lab_);
  decide("101,,join,102,\n");
  EXPECT_HAS(grade(one_lab_, 3), "101+102,move-the-sync,file,from 101/solution.cu,");
  run("mv class/samplebo_102_9002_solution.cu class/samplebo_102_9002_mine.cu");
  EXPECT_HAS(grade(one_lab_, 3), "more than one file could be the solution");
  decide("101,,join,102,\n101+102,,file,from 101/solution.cu,\n");
  EXPECT_HAS(grade(one_lab_), "0 runs,");
  EXPECT_EQ(uploaded(), "101,100\n102,100\n103,\n104,\n");
  const std::string feedback = get("out/feedback.zip");
  for (const char* name : {"exampleada_101_9001_feedback.txt", "samplebo_102_9002_feedback.txt"})
    EXPECT_TRUE(contains(feedback, name)) << name;
}

TEST_F(Week, TwoSubmissionsOfOneStudentBecomeOne) {
  put("class/101/solution.cu", test::right);
  put("class/laptop/solution.cu", stock("reference/02-pinned-memory/solution.cu"));
  grade(two_labs_);
  decide("laptop,,join,Ada Example,\n");
  const std::string summary = grade(two_labs_ + " --rescore");
  EXPECT_FALSE(contains(summary, "leaves out")) << summary;
  EXPECT_EQ(uploaded(), "101,100\n102,\n103,\n104,\n");
  EXPECT_FALSE(contains(grades(), "laptop"));

  grade("--lab 1 2", 2);  // with no roster, she has no name
  decide("laptop,,join,101,\n");
  grade("--lab 1 2");
  EXPECT_EQ(grades(), "101,passed,100\n101,passed,100\nlaptop,passed,100\nlaptop,passed,100\n");
}

TEST_F(Week, EarlierWorkIsSharedOnlyWhileTheJoinStands) {
  put("class/101/solution.cu", test::right);
  put("class/102/notes.txt", "see my partner's");
  grade(one_lab_);
  run("mv class/101/solution.cu class/101/old.bak");
  decide("101,,join,102,\n");
  for (int time = 0; time < 2; ++time) {
    grade(one_lab_);
    EXPECT_EQ(uploaded(), "101,100\n102,100\n103,\n104,\n");
  }
  decide("");
  EXPECT_HAS(grade(one_lab_, 3), "a join leaves open which earlier work counts");
  EXPECT_HAS(grades(), "102,unjudged,");
}

TEST_F(Week, AManualItemKeepsANameThatOverridesUseToo) {
  make_course(rubric_of(
      120, "manual: [{id: join, title: Join, points: 10}, {id: add, title: Add, points: 10}]\n"));
  put("class/ada.cu", test::starter);
  decide("ada,,join,4,\nada,,add,3,\n");
  grade("--lab 1 --course course");
  EXPECT_EQ(grades(), "ada,failed,47\n");
}

TEST_F(Week, IdenticalWorkIsListedAndTheSourcesAreLaidOut) {
  put("class/ada/solution.cu", test::right);
  put("class/bo b/mine.cu", replace_all(test::right, "\n", "\r\n"));
  put("class/cy/solution.cu", "#include \"sub/work.cuh\"\n");
  put("class/cy/sub/work.cuh", test::right);
  put("class/di.cu", test::starter);
  put("class/ed.cu", test::starter);
  const std::string summary = grade("--lab 1");
  EXPECT_TRUE(summary.starts_with("move-the-sync: 5 students")) << summary;
  EXPECT_HAS(summary, "Identical submissions move-the-sync: ada; bo b Next");
  EXPECT_HAS(get("out/class.html"), "move-the-sync: ada; bo b");

  run("rm class/ed.cu");
  grade("--lab 1");
  EXPECT_EQ(run("cd out/to-compare/move-the-sync; find * -type f | sed 's/-[0-9a-f]\\{8\\}//' | "
                "LC_ALL=C sort"),
            "starter/solution.cpp\nstudents/ada/solution.cpp\nstudents/bo_b/solution.cpp\n"
            "students/cy/included-1.h\nstudents/cy/solution.cpp\nstudents/di/solution.cpp\n");
  EXPECT_EQ(get("out/to-compare/move-the-sync/students/cy/included-1.h"), test::right);
}

TEST_F(Week, AGradescopeGroupHasNotCopiedFromItself) {
  put("class/submission_1/solution.cu", test::right);
  put("class/submission_metadata.yml",
      "submission_1:\n  :submitters:\n  - :name: Ada Example\n    :sid: '101'\n"
      "  - :name: Bo Sample\n    :sid: '102'\n");
  const std::string summary = grade("--lab 1");
  EXPECT_EQ(grades(), "101,passed,100\n102,passed,100\n");
  EXPECT_FALSE(contains(summary, "Identical")) << summary;
  EXPECT_EQ(run("ls out/to-compare/*/students"), "101\n");
}

TEST_F(Week, AFailureOfMostOfTheClassComesFirst) {
  for (const char* id : {"a", "b", "c"})
    put(std::string("class/") + id + ".cu", "#include <absent.h>\n" + test::right);
  put("class/d.cu", test::right);
  const std::string summary = grade("--lab 1");
  EXPECT_TRUE(summary.starts_with("move-the-sync: 3 of 4 submissions do not compile.")) << summary;
  EXPECT_HAS(get("out/class.html"), "<strong>move-the-sync: 3 of 4 submissions do not compile.");
  for (const char* id : {"e", "f"}) put(std::string("class/") + id + ".cu", test::right);
  EXPECT_TRUE(grade("--lab 1").starts_with("move-the-sync: 6 students")) << "half is not most";
}

TEST_F(Week, WriteUpsOpenFromTheClassPage) {
  make_course(
      rubric_of(110, "manual: [{id: writeup, title: Write-up, points: 10, file: writeup.md}]\n"));
  for (const char* id : {"ada", "bo"})
    put(std::string("class/") + id + "/solution.cu", test::right);
  put("class/ada/writeup.md", "It waits once.");
  put("class/bo/<i>Report.pdf", "%PDF");
  put("class/bo/writeup.html", "<script></script>");
  decide("ada,,writeup,10,\n");
  grade("--lab 1 --course course");
  const std::string page = get("out/class.html");
  EXPECT_HAS(page, "href=\"results/ada/move-the-sync/report.html#writeup\"");
  EXPECT_HAS(get("out/results/ada/move-the-sync/report.html"), "id=writeup><p>It waits once.");
  EXPECT_HAS(page, "href=\"results/bo/move-the-sync/documents/1.pdf\">&lt;i&gt;Report.pdf");
  EXPECT_EQ(get("out/results/bo/move-the-sync/documents/1.pdf"), "%PDF");
  EXPECT_EQ(run("find out/results/bo -path '*documents/*.html'"), "");
}

}  // namespace
}  // namespace overlab
