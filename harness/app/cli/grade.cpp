#include "app/staff/grading/grade.h"

#include "app/cli/course_options.h"

namespace overlab::cli::grade_command {
namespace {

Exit run(grading::GradeRequest request) {
  request.course = course_at_hand(request.course);
  return grading::grade(request);
}

void bind_slurm(Arguments& arguments, grading::SlurmRequest& slurm) {
  arguments.flag("--slurm", slurm.wanted,
                 "Grade as a Slurm job array; --out must be on a shared disk");
  arguments.option("--tasks N", slurm.tasks, "With --slurm: how many tasks share the class (1)")
      .positive();
  arguments.option("--partition NAME", slurm.partition, "With --slurm: the partition");
  arguments.option("--account NAME", slurm.account, "With --slurm: the account");
  arguments.option("--gres GRES", slurm.gres, "With --slurm: each task's GPU (gpu:1), or none");
  arguments.option("--time TIME", slurm.time, "With --slurm: each task's time limit");
  arguments.option("--sbatch OPTION", slurm.extra,
                   "With --slurm: another option, as --sbatch=--mem=16G");
  arguments.option("--task", slurm.task, "Grade this share of the class, as a Slurm task does")
      .hidden();
}

void bind(Arguments& arguments, grading::GradeRequest& request) {
  arguments
      .option("submissions PATH", request.submissions,
              "A Canvas, Moodle, Blackboard or Gradescope download, or a folder of students")
      .required();
  arguments.option("--lab LAB", request.labs, "The labs to grade, by name or number");
  arguments.option("--assignment NAME", request.assignment, "Or an assignment of the course");
  arguments.option("--out DIR", request.out, "Where the results go; the same folder resumes")
      .required();
  arguments.option("--roster CSV", request.roster, "The gradebook's export, or a list of students");
  arguments.option("--column TITLE", request.column,
                   "The gradebook column to fill, if not the assignment's");
  arguments.option("--groups CSV", request.groups,
                   "Who is in which group, if the roster does not say");
  arguments.option("--encoding NAME", request.encoding,
                   "Of sheets and file names that are not UTF-8");
  arguments.flag("--replace-grades", request.replace_grades,
                 "Also replace the gradebook's grades that overlab did not write");
  bind_course(arguments, request.course);
  arguments.option("--backend", request.backend, "Where solutions run (gpu)")
      .one_of({"gpu", "sim"});
  arguments.option("--jobs N", request.jobs, "How many to grade at once (one for each core)")
      .positive();
  arguments.option("--timeout SECONDS", request.timeout, "How long one solution may run")
      .positive();
  arguments.option("--only STUDENT", request.only, "Run nobody's work but this student's");
  arguments.flag("--rerun", request.rerun, "Run again what has a result already");
  arguments.flag("--rescore", request.rescore, "Score the kept traces again; needs no GPU");
  arguments.flag("--no-sandbox", request.no_sandbox, "Run students' code with all of your rights");
  bind_slurm(arguments, request.slurm);
}

const Command command("grade", Audience::staff,
                      "Grade a class, from its download to the sheet to upload", bind, run);

}  // namespace
}  // namespace overlab::cli::grade_command
