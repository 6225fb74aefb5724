// `overlab grade` as a TA runs it, on the simulator.

#include <gtest/gtest.h>

#include <csignal>

#include "app/staff/intake/archive.h"
#include "app/staff/shell.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "support/paths.h"
#include "support/text.h"

namespace overlab {
namespace {

using namespace std::chrono_literals;
using test::replaced;
using test::stock;
using Lines = std::vector<std::string>;

using test::right, test::starter;

class Grade : public test::Shell {
 protected:
  std::string grades(const std::string& out = "out") const {
    return run("tail -n +2 " + out + "/grades.csv | cut -d, -f1,4,5");
  }
  std::string runs() const { return run("find out/results -name 'run-*' | sort"); }

  /// A course of the first lab alone, to edit.
  void copy_course() const {
    run("s='" + test::source_dir().string() +
        "'; mkdir -p course/labs course/rubric course/reference/01-move-the-sync;"
        "cp -r \"$s\"/labs/01-* course/labs; cp \"$s\"/rubric/01-* course/rubric;"
        "cp \"$s\"/reference/01-*/answers.yaml \"$s\"/reference/01-*/solution.cu "
        "course/reference/01-*");
  }

  const bool sandboxed_ = sandbox::isolation_problem().empty();
  const std::string grade_ = std::string("overlab grade class --lab 1 --backend sim") +
                             (sandboxed_ ? "" : " --no-sandbox");
};

TEST_F(Grade, TakesACanvasDownloadToASheetAndTheTaSettlesTheRest) {
  intake::ZipWriter zip(dir_.path() / "class");
  zip.add("exampleada_101_9001_solution.cu", right);
  zip.add("samplebo_LATE_102_9002_solution-1.cu", starter);
  zip.add("madeupcy_103_9003_a.cu", right);
  zip.add("madeupcy_103_9004_b.cu", right + "// another\n");
  zip.add("stranger_999_9005_solution.cu", right);
  zip.finish();
  put("roster.csv",
      "Student,ID,Section,Quiz (1),Move the sync (2)\n  Points Possible,,,5,10\n"
      "Ada <b>Example,101,A,1,\n=Bo(),102,A,2,\nCy Madeup,103,A,3,\nDi Fiction,104,A,4,\nEd "
      "Unreal,105,A,4,\n");
  const std::string command = grade_ + " --roster roster.csv --out out";

  const std::string one = run(command + " --only 101");
  EXPECT_HAS(one, "Run this, without --only, again");
  EXPECT_EQ(one.find("score,POINTS"), one.npos) << "work that has not run needs no score by hand";
  EXPECT_HAS(run(command, 3), "103,move-the-sync,file,a.cu,");
  EXPECT_EQ(get("out/grades.csv"),
            "student,name,lab,status,score,max_score,backend,findings,late,note\n"
            "101,Ada <b>Example,move-the-sync,passed,100,100,sim,,,\n"
            "102,'=Bo(),move-the-sync,failed,40,100,sim,early-sync,late,\n"
            "103,Cy Madeup,move-the-sync,unjudged,,100,,,,\"more than one file could be the "
            "solution: a.cu, b.cu\"\n"
            "104,Di Fiction,move-the-sync,missing,,100,,,,\n"
            "105,Ed Unreal,move-the-sync,missing,,100,,,,\n"
            "999,stranger,move-the-sync,passed,100,100,sim,,,not on the roster\n");
  EXPECT_EQ(run("cut -d, -f2,4 out/upload.csv"),
            "ID,Move the sync (2)\n,10\n101,10\n102,4\n103,\n104,\n105,\n");
  EXPECT_HAS(get("out/class.html"), "Ada &lt;b&gt;Example");
  EXPECT_HAS(get("out/files.csv"), "102,solution-1.cu,the solution for move-the-sync\n");
  Lines names;
  for (intake::ArchiveReader feedback(dir_.path() / "out/feedback.zip");
       const auto entry = feedback.next();)
    names.push_back(entry->path);
  EXPECT_EQ(names, (Lines{"exampleada_101_9001_feedback.txt", "samplebo_LATE_102_9002_feedback.txt",
                          "madeupcy_103_9004_feedback.txt", "stranger_999_9005_feedback.txt"}));

  run("printf '103,,file,a.cu\\n999,,roster,105\\n102,1,score,55,met in office hours\\n' "
      ">>out/overrides.csv");
  EXPECT_HAS(run(command), "1 run,");
  EXPECT_HAS(run(command + " --only 102 --rerun"), "1 run,");
  EXPECT_EQ(run("cut -d, -f2,4 out/upload.csv"),
            "ID,Move the sync (2)\n,10\n101,10\n102,5.5\n103,10\n104,\n105,10\n");
  EXPECT_HAS(get("out/results/102/move-the-sync/report.html"), "met in office hours");

  run("echo 101,2,score,5,slip >>out/overrides.csv");
  EXPECT_HAS(run(command), "the lab is not among those graded here: out/overrides.csv:5");
  run("echo 1o1,1,score,5,typo >>out/overrides.csv");
  EXPECT_HAS(run(command, 2), "overrides.csv:6: there is no student '1o1'; the nearest is '101'");
}

TEST_F(Grade, OnlyACrowdGetsFewCopyQueues) {
  const std::string telling =
      replaced("#include <cstdio>\n#include <cstdlib>\n" + right, "void run(const Job& job) {", R"(
void run(const Job& job) {
  const char* queues = getenv("CUDA_DEVICE_MAX_COPY_CONNECTIONS");
  printf("queues=%s.", queues == nullptr ? "all" : queues);)");
  for (const std::string student : {"a", "b", "c", "d"})
    put("class/" + student + "/solution.cu", telling);
  const auto seen = [&](const std::string& student) {
    return run("grep -oh 'queues=[a-z0-9]*[.]' out/results/" + student +
               "/*/report.html | sort -u");
  };
  run(grade_ + " --out out --jobs 4");
  EXPECT_HAS(seen("*"), "queues=2.");
  run(grade_ + " --out out --jobs 4 --only a --rerun");
  EXPECT_EQ(seen("a"), "queues=all.\n");
}

TEST_F(Grade, ARerunThatTheCrowdSpoilsGoesAgainAlone) {
  const std::string shy =
      replaced("#include <csignal>\n#include <cstdlib>\n" + right, "void run(const Job& job) {", R"(
void run(const Job& job) {
  if (getenv("CUDA_DEVICE_MAX_COPY_CONNECTIONS") != nullptr) raise(SIGKILL);)");
  for (const std::string student : {"a", "b", "c"}) put("class/" + student + ".cu", shy);
  run(grade_ + " --out out --jobs 3");
  const std::string again = run(grade_ + " --out out --jobs 3 --rerun");
  EXPECT_HAS(again, "3 runs,");
  EXPECT_EQ(again.find("earlier result"), again.npos) << again;
}

TEST_F(Grade, AnOverrideThatNewerWorkMayHaveOutlivedNeedsALook) {
  put("class/ada/a.cu", starter);
  put("class/bo/b.cu", starter);
  put("out/overrides.csv", "student,lab,set,value,reason\nada,,score,50,partial\nbo,,file,b.cu,\n");
  const std::string before = run(grade_ + " --out out");
  EXPECT_EQ(before.find("Needs a look"), before.npos) << before;
  put("class/ada/a.cu", right);
  put("class/bo/b-1.cu", right);
  const std::string after = run(grade_ + " --out out");
  EXPECT_HAS(after, "changed from 100: partial");
  EXPECT_HAS(get("out/grades.csv"), "but b-1.cu may be newer");
  EXPECT_EQ(grades(), "ada,failed,50\nbo,failed,40\n");
}

TEST_F(Grade, TheSamePointsOutOfAnotherMaximumHaveMoved) {
  copy_course();
  put("class/ada.cu", starter);
  put("out/overrides.csv", "student,lab,set,value,reason\nada,,score,80,appeal\n");
  const std::string command = grade_ + " --course course --out out";
  run(command);
  put("course/rubric/01-move-the-sync.yaml",
      replaced(replaced(stock("rubric/01-move-the-sync.yaml"), "points: 100", "points: 200"),
               "points: 40", "points: 140"));
  EXPECT_HAS(run(command + " --rescore"), "ada, move-the-sync: 80 of 100 -> 80 of 200");
}

TEST_F(Grade, RunsOnlyWhatChangedAndRescoresWithoutACompiler) {
  copy_course();
  put("class/ada/solution.cu", right);
  put("class/ada/writeup.md", "It waits once.");
  put("class/bo.cu", starter);
  put("class/cy/solution.cu", starter);
  put("class/cy/Report.pdf", "%PDF");
  for (const char* folder : {"course/labs/01-move-the-sync", "class/cy"})
    put(std::string(folder) + "/writeup.md", "# Explain it here\n");
  const std::string command = grade_ + " --course course --out out";
  EXPECT_HAS(run(command), "3 runs,");
  EXPECT_HAS(run(command), "0 runs,");
  EXPECT_HAS(run("overlab grade class --lab 1 --course course --out out", 2),
             "does not mix back ends");
  put("out/batch.json", "");
  EXPECT_HAS(run("overlab grade class --lab 1 --course course --out out", 2),
             "was graded with --backend sim");

  const std::string before = runs();
  put("course/rubric/01-move-the-sync.yaml",
      replaced(stock("rubric/01-move-the-sync.yaml"), "points: 100", "points: 110") +
          "\nmanual: [{id: writeup, title: Write-up, points: 10, file: writeup.md}]\n");
  run("echo 'bo,,writeup,2.5,short' >>out/overrides.csv");
  const std::string rescored =
      run("OVERLAB_CACHE=none overlab grade class --lab 1 --course course --out out --rescore");
  EXPECT_HAS(rescored, "bo, move-the-sync: 40 -> 42.5");
  EXPECT_HAS(rescored, "2 waiting for your score");
  EXPECT_HAS(get("out/class.html"), "perhaps, in the download: Report.pdf");
  EXPECT_HAS(get("out/results/ada/move-the-sync/report.html"), "It waits once.");
  EXPECT_EQ(runs(), before);
  EXPECT_FALSE(fs::exists(dir_.path() / "none"));

  put("class/bo.cu", right);
  run("truncate -s 50 out/results/ada/*/result.json");
  EXPECT_HAS(run(command), "2 runs,");
  EXPECT_EQ(grades(), "ada,passed,100\nbo,failed,102.5\ncy,failed,40\n");
}

TEST_F(Grade, SaysWhenAllOfADownloadWasReadAsOneStudents) {
  put("class/week/ada.cu", right);
  put("class/week/bo.cu", right);
  EXPECT_HAS(run(grade_ + " --out out"), "All of class was read as the work of one student, week.");
}

TEST_F(Grade, ResumesAfterAKillAndSharesAFolder) {
  put("class/a.cu", right);
  put("class/b.cu", replaced(right, "void run(const Job& job) {",
                             "void run(const Job& job) { for (volatile int on = 1; on;) {}"));
  put("class/c.cu", starter);
  const std::string command = grade_ + " --out out --jobs 1";
  {
    sandbox::Process first(shell("exec " + command + " --timeout 200"));
    while (!fs::exists(dir_.path() / "out/results/a/move-the-sync/result.json"))
      ASSERT_EQ(first.wait_for(20ms), nullptr);
    first.signal(SIGKILL);
    first.wait();
  }
  const std::string both = run(command + " --timeout 3 & " + command + " --timeout 3 && wait $!");
  EXPECT_HAS(both, "2 runs,");
  EXPECT_HAS(both, "0 runs,");
  EXPECT_EQ(grades(), "a,passed,100\nb,failed,0\nc,failed,40\n");
}

TEST_F(Grade, ASolutionSeesNeitherTheCourseNorTheClass) {
  if (!sandboxed_) GTEST_SKIP() << sandbox::isolation_problem();
  copy_course();
  const std::string top = dir_.path().string();
  put("class/ada.cu", right);
  put("class/copies.cu",
      "#include \"" + top + "/course/reference/01-move-the-sync/solution.cu\"\n");
  put("class/peeks.cu", "#include <cstdio>\n#include <cstdlib>\n" +
                            replaced(right, "void setup(Job& job) {",
                                     "void setup(Job& job) { if (fopen(\"" + top +
                                         "/class/ada.cu\", \"r\")) abort();"));
  run(grade_ + " --course course --out out");
  EXPECT_EQ(grades(), "ada,passed,100\ncopies,failed,0\npeeks,passed,100\n");
}

TEST_F(Grade, SlurmTasksGiveTheSameGradesThoughOneIsKilled) {
  for (const char* name : {"a", "b", "c d'"}) put(std::string("class/") + name + ".cu", right);
  put("class/e.cu", starter);
  // No cluster: this sbatch runs the array's tasks itself, and loses task 1 after its first result.
  put("bin/sbatch", R"sh(#!/bin/sh
echo "$*" >>submitted
for word; do case $word in --array=*) tasks=$(echo "${word#*=}" | tr , ' ') ;; esac; done
for task in $tasks; do
  SLURM_ARRAY_TASK_ID=$task sh "$word" >&2 &
  if [ "$tasks.$task" = '0 1.1' ]; then
    while [ ! -e out/slurm/task-1.progress ]; do sleep 0.01; done
    kill -9 $!
    rm -f out/slurm/task-1.done
  fi
  wait
done
echo '42;cluster'
)sh");
  put("bin/squeue", "#!/bin/sh\n");
  run("chmod +x bin/*; PATH=$PWD/bin:$PATH " + grade_ +
      " --out out --jobs 1 --slurm --tasks 2 --partition p --time 5");
  EXPECT_EQ(run("grep -o -e '--array=[^ ]*' submitted"), "--array=0,1\n--array=1\n");
  EXPECT_HAS(get("submitted"), "--partition=p --time=5");
  run(grade_ + " --out local");
  EXPECT_EQ(get("out/grades.csv"), get("local/grades.csv"));
  EXPECT_EQ(grades(), "a,passed,100\nb,passed,100\nc d',passed,100\ne,failed,40\n");
}

}  // namespace
}  // namespace overlab
