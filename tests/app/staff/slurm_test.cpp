// `overlab grade --slurm`, against scripts that stand in for Slurm's commands.

#include "app/staff/grading/slurm_job.h"
#include "app/staff/shell.h"
#include "support/text.h"

namespace overlab::grading {
namespace {

/// Its sbatch starts nothing: a test's squeue decides when the one task has finished.
class Cluster : public test::Shell {
 protected:
  Cluster() {
    put("class/ada.cu", "");
    script("sbatch", R"sh(printf '[%s]' "$@" >>submitted; echo >>submitted; echo '42;west')sh");
  }
  void script(const std::string& name, const std::string& body) const {
    put("bin/" + name, "#!/bin/sh\n" + body + '\n');
    fs::permissions(dir_.path() / "bin" / name, fs::perms::owner_all);
  }
  /// The job is at work while squeue gives the first two answers.
  void answer_twice(const std::string& answer) const {
    script("squeue",
           "echo >>asked\n[ $(wc -l <asked) -le 2 ] || : >out/slurm/task-0.done\n" + answer);
  }
  std::string submissions() const { return run("wc -l <submitted"); }

  /// It ends with status 3, since no task really grades.
  const std::string grade_ =
      "PATH=$PWD/bin:$PATH overlab grade class --lab 1 --backend sim --out out --slurm";
};

TEST_F(Cluster, AJobIsFollowedOnTheClusterThatTookIt) {
  answer_twice(R"sh(
case "$*" in *--clusters=west*) ;; *) echo 'error: Invalid job id specified' >&2; exit 1 ;; esac
echo 'CLUSTER: west'
[ -n "$SQUEUE_PARTITION" ] || [ -e out/slurm/task-0.done ] || echo RUNNING)sh");
  const std::string said = run("SQUEUE_PARTITION=debug " + grade_ + " '--sbatch=-M west'", 3);
  EXPECT_HAS(said, "Slurm job 42 on west");
  EXPECT_HAS(said, "1 running");
  EXPECT_HAS(get("submitted"), "[-M][west]");
  EXPECT_EQ(submissions(), "1\n");
}

TEST_F(Cluster, AJobIsFoundAgainOnItsOwnCluster) {
  put("out/slurm/job", "42;west\n");
  script("squeue", R"sh(case "$*" in *--clusters=west*) echo PENDING ;; esac)sh");
  EXPECT_HAS(run(grade_, 2), "`scancel --clusters=west 42`");

  put("out/slurm/job", "42\n");
  script("squeue", R"sh([ -n "$SLURM_CLUSTERS" ] || echo PENDING)sh");
  EXPECT_HAS(run("SLURM_CLUSTERS=east " + grade_, 2), "`scancel 42`");

  script("squeue", "exit 1");
  EXPECT_HAS(run(grade_, 3), "may still be grading");
  EXPECT_FALSE(fs::exists(dir_.path() / "submitted"));
}

TEST_F(Cluster, AnAnswerThatFailsOrMakesNoSenseIsNotTheEnd) {
  for (const char* answer : {"echo 'error: Unable to contact slurm controller' >&2; exit 1",
                             "echo 'squeue: error: Problem talking to database' >&2", "kill -9 $$",
                             "echo 'Down for maintenance'"}) {
    run("rm -rf out asked submitted");
    answer_twice(answer);
    EXPECT_HAS(run(grade_, 3), "squeue does not say how job 42 is") << answer;
    EXPECT_EQ(submissions(), "1\n") << answer;
  }
}

TEST_F(Cluster, AJobThatHasEndedUnfinishedIsSubmittedTwiceMore) {
  for (const char* answer : {"echo FAILED", "echo 'error: Invalid job id specified' >&2; exit 1"}) {
    run("rm -rf out submitted");
    script("squeue", answer);
    EXPECT_HAS(run(grade_, 3), "Task 0 failed 3 times") << answer;
    EXPECT_EQ(submissions(), "3\n") << answer;
  }
}

TEST_F(Cluster, AnSbatchThatNamesNoJobIsNotTriedAgain) {
  script("sbatch", "echo >>submitted; echo 'Job 42 to start at noon'");
  EXPECT_HAS(run(grade_, 3), "sbatch named no job");
  EXPECT_EQ(submissions(), "1\n");
}

TEST(SlurmJob, IsReadFromAmongABannersLines) {
  EXPECT_EQ(SlurmJob::parse("Welcome\n42;west\nYou have 7 hours left\n")->str(), "42;west");
  EXPECT_EQ(SlurmJob::parse("Submitted batch job 42 on cluster west\n")->str(), "42;west");
  EXPECT_EQ(SlurmJob::parse("Submitted batch job 42\n")->str(), "42");
  EXPECT_FALSE(SlurmJob::parse(""));
}

}  // namespace
}  // namespace overlab::grading
