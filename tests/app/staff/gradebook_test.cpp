// What `overlab grade` does to a gradebook over a term: uploads, exports, regrades, resubmissions.

#include <gtest/gtest.h>

#include "app/staff/intake/archive.h"
#include "app/staff/shell.h"
#include "base/json.h"
#include "base/text.h"
#include "support/text.h"

namespace overlab {
namespace {

using test::replaced;
using test::stock;
using Files = std::map<std::string, std::string>;

using test::right, test::starter;

Files files_in(const fs::path& archive) {
  Files files;
  for (intake::ArchiveReader reader(archive); const auto entry = reader.next();) {
    if (entry->kind != intake::Entry::Kind::file) continue;
    EXPECT_TRUE(files.emplace(entry->path, reader.read(entry->size).value()).second) << entry->path;
  }
  return files;
}

std::string notebook_of(const std::string& cell) {
  return R"({"cells": [{"cell_type": "code", "source": )" + json::Writer().value(cell).str() +
         "}]}";
}

class Term : public test::Shell {
 protected:
  /// The summary, on one line.
  std::string grade(const std::string& options, int status = 0) const {
    const bool sandboxed = sandbox::isolation_problem().empty();
    std::vector<std::string> words =
        split(run("overlab grade class --out out --backend sim " + options +
                      (sandboxed ? "" : " --no-sandbox") +
                      " >summary; s=$?; tr '\\n' ' ' <summary; exit $s",
                  status),
              ' ');
    std::erase(words, "");
    return join(words, " ");
  }
  /// A Canvas export with these cells, for as many of Ada, Bo and Cy.
  void export_gradebook(const std::vector<std::string>& cells) const {
    const std::vector<std::string> rows{"Ada Example,101,A,", "Bo Sample,102,A,",
                                        "Cy Madeup,103,A,"};
    std::string sheet = "Student,ID,Section,Week (7)\nPoints Possible,,,10.00\n";
    for (std::size_t i = 0; i < cells.size(); ++i) sheet += rows[i] + cells[i] + '\n';
    put("gradebook.csv", sheet);
  }
  std::string uploaded() const { return run("tail -n +3 out/upload.csv | grep -o '10[0-9],.*'"); }
  std::string grades() const { return run("tail -n +2 out/grades.csv | cut -d, -f1,4,5"); }
  Files feedback() const { return files_in(dir_.path() / "out/feedback.zip"); }

  /// The first lab, with ten more points for a question and ten for a write-up.
  void make_course() const {
    const std::string lab = "01-move-the-sync";
    for (const char* name : {"/lab.h", "/solution.cu"})
      put("course/labs/" + lab + name, stock("labs/" + lab + name));
    put("course/labs/" + lab + "/writeup.md", "# Explain it here\n");
    const std::string rubric = stock("rubric/" + lab + ".yaml");
    put("course/rubric/" + lab + ".yaml",
        replaced(rubric.substr(0, rubric.find("\nquestions:")), "points: 100", "points: 120") +
            "\nquestions: [{id: best-time, text: How long, points: 10}]\n"
            "manual: [{id: writeup, title: Write-up, points: 10, file: writeup.md}]\n");
    put("course/reference/" + lab + "/answers.yaml", "best-time: {answer: 19}\n");
  }

  const std::string canvas_ = "--lab 1 --roster gradebook.csv --column Week";
};

TEST_F(Term, AGradeThatAPersonEnteredOutlastsARegrade) {
  for (const char* who : {"exampleada_101_9001", "samplebo_102_9002", "madeupcy_103_9003"})
    put(std::string("class/") + who + "_solution.cu", starter);
  export_gradebook({"", "", ""});
  grade(canvas_);
  EXPECT_EQ(uploaded(), "101,A,4\n102,A,4\n103,A,4\n");

  put("class/exampleada_101_9011_solution-1.cu", right);
  put("class/samplebo_102_9012_solution-1.cu", right);
  put("class/madeupcy_103_9013_solution-1.zip", "damaged");
  export_gradebook({"4.00", "3.00", "4.00"});
  const std::string summary = grade(canvas_, 3);
  EXPECT_EQ(uploaded(), "101,A,10\n102,A,3.00\n103,A,4.00\n");
  EXPECT_HAS(summary, "Bo Sample (102): 3.00 stays; overlab has 10");
  EXPECT_HAS(summary, "Ada Example (101): 4.00 -> 10");
  EXPECT_HAS(get("out/class.html"), "3.00 stays");

  grade(canvas_, 3);
  EXPECT_EQ(uploaded(), "101,A,10\n102,A,3.00\n103,A,4.00\n") << "a copied cell is not overlab's";
  EXPECT_HAS(grade(canvas_ + " --replace-grades", 3), "Bo Sample (102): 3.00 -> 10");
  EXPECT_EQ(uploaded(), "101,A,10\n102,A,10\n103,A,4.00\n");
}

TEST_F(Term, AFolderOfTheFirstReleaseKeepsItsGrades) {
  // overlab 0.1.0 graded this class of a small course, and copied Di's 6.00 into upload.csv.
  for (const auto& [name, bytes] :
       files_in(test::source_dir() / "tests/app/staff/graded-by-0.1.0.tar.xz"))
    put(name, bytes);
  const std::string before = get("out/grades.csv");
  const std::string sheet = get("out/upload.csv");
  const std::string options = "--lab 1 --course course --roster gradebook.csv";
  grade("--lab 1 --course course --rescore");  // with no roster, it takes upload.csv away
  EXPECT_HAS(grade(options + " --rescore"), "no grade moved");
  EXPECT_EQ(get("out/grades.csv"), before);
  EXPECT_EQ(get("out/upload.csv"), sheet);
  EXPECT_HAS(feedback().at("madeupcy_103_9004_feedback.txt"), "a day late");

  put("gradebook.csv",
      "Student,ID,Section,warm-up (7)\nPoints Possible,,,10.00\nAda Example,101,A,8.00\n"
      "Bo Sample,102,A,4.00\nCy Madeup,103,A,9.00\nDi Fiction,104,A,6.00\n");
  run("printf '102,,score,50,appeal\\n104,,score,70,by e-mail\\n' >>out/overrides.csv");
  grade(options + " --rescore");
  EXPECT_EQ(uploaded(), "101,A,8.00\n102,A,5\n103,A,9\n104,A,6.00\n");
}

TEST_F(Term, ALabThatANewerDownloadLacksStillCounts) {
  const std::string options = "--lab 1 2 --roster gradebook.csv --column Week";
  put("class/exampleada_101_9001_solution.cu", right);
  put("class/samplebo_102_9002_solution.cu", right);
  export_gradebook({"", ""});
  grade(options);
  EXPECT_EQ(uploaded(), "101,A,5\n102,A,5\n");

  run("rm class/*");
  put("class/exampleada_101_9003_solution-1.cu", stock("reference/02-pinned-memory/solution.cu"));
  EXPECT_HAS(grade(options), "Ada Example (101), move-the-sync: passed: not in this download");
  EXPECT_EQ(uploaded(), "101,A,10\n") << "Bo's blank would wipe the 5 that may have been uploaded";
  EXPECT_HAS(feedback().at("exampleada_101_9003_feedback.txt"), "move-the-sync: 100/100");

  run("echo '102,2,score,50,seen in class' >>out/overrides.csv");
  EXPECT_HAS(grade(options + " --only 101 --rerun"), "2 runs");
  EXPECT_EQ(uploaded(), "101,A,10\n102,A,7.5\n");
}

TEST_F(Term, NobodyInheritsTheWorkOfAnotherWithTheirNumber) {
  put("class/Ada Example_7_assignsubmission_file/solution.cu", right);
  grade("--lab 1");
  run("rm -r class/*");
  put("class/Bo Sample_7_assignsubmission_file/notes.pdf", "");
  grade("--lab 1");
  EXPECT_EQ(grades(), "7,missing,\n");
}

TEST_F(Term, AnswersAndAWriteUpOutlastAResubmittedSolution) {
  make_course();
  put("class/ada_101_9001_solution.cu", starter);
  put("class/ada_101_9002_Answer.yml", "Best_Tmie: 19\n");
  put("class/ada_101_9003_Ada's write-up.md", "It waits once.");
  put("class/bo_102_9004_solution.cu", starter);
  put("class/bo_102_9005_answers.yaml", "q1: 19\n");
  put("class/bo_102_9006_writeup.md", "# Explain it\nhere");
  put("class/bo_102_9007_report.pdf", "%PDF");
  const std::string summary = grade("--lab 1 --course course");
  EXPECT_EQ(grades(), "101,failed,50\n102,failed,40\n");
  EXPECT_HAS(get("out/grades.csv"), "read 'best_tmie' in Answer.yml as 'best-time'");
  EXPECT_HAS(summary,
             "bo (102), move-the-sync: failed: has no writeup.md, unless it is in the "
             "download: report.pdf; answers.yaml answers 'q1', which no question is called");

  run("rm class/ada*");
  put("class/ada_101_9011_solution-1.cu", right);
  grade("--lab 1 --course course");
  EXPECT_EQ(grades(), "101,passed,110\n102,failed,40\n");
  EXPECT_HAS(get("out/results/101/move-the-sync/report.html"), "It waits once.");
}

TEST_F(Term, AGroupsGradeAndDecisionsGoToItsMembers) {
  put("class/Team A_7_assignsubmission_file/solution.cu", starter);
  put("sheet.csv",
      "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)\n"
      "Participant 5,Ada Example,Team A,,10.00,-\nParticipant 6,Bo Sample,Team A,,10.00,-\n"
      "Participant 7,Cy Madeup,Team B,,10.00,-\n");
  const std::string options = "--lab 1 --roster sheet.csv";
  const auto cells = [&] { return run("tail -n +2 out/upload.csv | cut -d, -f4"); };
  grade(options);
  EXPECT_EQ(cells(), "4\n4\n\n");

  run("echo '5,,score,20,copied the code' >>out/overrides.csv");
  grade(options);
  const Files files = feedback();
  ASSERT_EQ(files.size(), 1U);
  EXPECT_FALSE(
      contains(files.at("Team A_7_assignsubmission_file/feedback.html"), "copied the code"));

  run("printf 'Team A,,score,60,appeal\\nParticipant 7,,score,10,oral\\n' >>out/overrides.csv");
  grade(options);
  EXPECT_EQ(cells(), "2\n6\n1\n");
  run("echo '7,,score,90,whose?' >>out/overrides.csv");
  EXPECT_HAS(grade(options, 2), "'7' could be the group Team A or a student");
}

TEST_F(Term, PastedCodeAndNotebooksAreGradedAtTheirOwnLines) {
  const std::string pasted =
      replaced(replaced(starter, "\"lab.h\"", "“lab.h”"), "void run", "void\u00A0run");
  put("class/ada_101_9001_solution.cu", "%%writefile solution.cu\n" + pasted);
  put("class/bo_102_9002_Lab.ipynb", notebook_of("%%writefile solution.cu\n" + starter));
  put("class/cy_103_9003_solution.cu", replaced(starter, "1) - first", "1) – first"));
  const std::string summary = grade("--lab 1");
  EXPECT_EQ(grades(), "101,failed,40\n102,failed,40\n103,failed,0\n");
  EXPECT_HAS(summary, "cy (103), move-the-sync: failed: does not compile: solution.cu:");
  EXPECT_HAS(get("out/grades.csv"), "this line has '–'");

  const std::string above = starter.substr(0, starter.find("    cudaDeviceSynchronize"));
  const std::string place = "solution.cu:" + std::to_string(split(above, '\n').size() + 1);
  EXPECT_HAS(feedback().at("ada_101_9001_feedback.txt"), place);
  EXPECT_HAS(feedback().at("bo_102_9002_feedback.ipynb"), place);
  EXPECT_HAS(run("overlab check class/bo* --backend sim", 1), place);
  EXPECT_HAS(run("overlab check class/ada* --backend sim | tr '\\n' ' '"), "curly quotes");
}

TEST_F(Term, FeedbackIsWholeAndOpensUnderTheNameThatCanvasShows) {
  put("class/ada_101_9001_solution.cu", right);
  put("class/ada_101_9002_photo.png", "");
  intake::ZipWriter zip(dir_.path() / "class/bo_102_9003_handin.zip");
  zip.add("solution.cu", right);
  zip.finish();
  grade("--lab 1");
  const std::string page = get("out/results/102/move-the-sync/report.html");
  run("truncate -s 0 out/results/101/*/report.txt; truncate -s 99 out/results/102/*/report.html");
  EXPECT_HAS(grade("--lab 1"), "0 runs");
  const Files files = feedback();
  EXPECT_TRUE(files.at("ada_101_9001_feedback.txt").starts_with("move-the-sync: 100/100"));
  put("inner.zip", files.at("bo_102_9003_feedback.zip"));
  EXPECT_EQ(files_in(dir_.path() / "inner.zip").at("feedback.html"), page);
}

TEST_F(Term, NoControlCharacterReachesASheetOrAnEntrysName) {
  put("class/Ada\x1B[2J\n\\Ex_7_assignsubmission_file/no\x07tes.pdf", "");
  put("class/bo\x7F\xC2\x9B/notes.pdf", "");
  put("roster.csv", "id,name\n1,\"Cy\x1B]0;x\x07\nMadeup\"\n");
  put("out/overrides.csv", "student,lab,set,value,reason\nbo%7F%C2%9B,,score,5,seen\n");
  grade("--lab 1 --roster roster.csv");
  EXPECT_EQ(get("out/upload.csv"), "id,name,move-the-sync\n1,\"Cy%1B]0;x%07 Madeup\",\n");
  EXPECT_HAS(get("out/grades.csv"), "\nbo%7F%C2%9B,,move-the-sync,failed,5,");
  EXPECT_HAS(get("out/files.csv"), "7,no%07tes.pdf,");
  EXPECT_TRUE(feedback().contains("Ada%1B[2J _Ex_7_assignsubmission_file/feedback.html"));
}

}  // namespace
}  // namespace overlab
