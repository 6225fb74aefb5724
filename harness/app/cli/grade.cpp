#include "app/staff/grading/grade.h"

#include <memory>

#include "app/cli/course_options.h"

namespace overlab::cli::grade_command {
namespace {

void bind_slurm(Arguments& arguments, grading::SlurmRequest& slurm) {
  arguments.flag("--slurm", slurm.wanted,
                 "Grade as a Slurm job array; --out must be on a shared disk");
  arguments.option("--tasks", slurm.tasks, "With --slurm: how many tasks share the class (1)")
      .positive()
      .shown_as("N");
  arguments.option("--partition", slurm.partition, "With --slurm: the partition").shown_as("NAME");
  arguments.option("--account", slurm.account, "With --slurm: the account").shown_as("NAME");
  arguments.option("--gres", slurm.gres, "With --slurm: each task's GPU (gpu:1), or none")
      .shown_as("GRES");
  arguments.option("--time", slurm.time, "With --slurm: each task's time limit").shown_as("TIME");
  arguments.option("--sbatch", slurm.extra, "With --slurm: another option, as --sbatch=--mem=16G")
      .shown_as("OPTION");
  arguments.option("--task", slurm.task, "Grade this share of the class, as a Slurm task does")
      .hidden();
}

std::function<Exit()> bind(Arguments& arguments) {
  const auto request = std::make_shared<grading::GradeRequest>();
  arguments
      .option("submissions", request->submissions,
              "A Canvas, Moodle, Blackboard or Gradescope download, or a folder of students")
      .required()
      .shown_as("PATH");
  arguments.option("--lab", request->labs, "The labs to grade, by name or number").shown_as("LAB");
  arguments.option("--assignment", request->assignment, "Or an assignment of the course")
      .shown_as("NAME");
  arguments.option("--out", request->out, "Where the results go; the same folder resumes")
      .required()
      .shown_as("DIR");
  arguments.option("--roster", request->roster, "The gradebook's export, or a list of students")
      .shown_as("CSV");
  arguments
      .option("--column", request->column, "The gradebook column to fill, if not the assignment's")
      .shown_as("TITLE");
  arguments.option("--groups", request->groups, "Who is in which group, if the roster does not say")
      .shown_as("CSV");
  arguments.option("--encoding", request->encoding, "Of sheets and file names that are not UTF-8")
      .shown_as("NAME");
  arguments.flag("--replace-grades", request->replace_grades,
                 "Also replace the gradebook's grades that overlab did not write");
  bind_course(arguments, request->course);
  arguments.option("--backend", request->backend, "Where solutions run (gpu)")
      .one_of({"gpu", "sim"});
  arguments.option("--jobs", request->jobs, "How many to grade at once (one for each core)")
      .positive()
      .shown_as("N");
  arguments.option("--timeout", request->timeout, "How long one solution may run")
      .positive()
      .shown_as("SECONDS");
  arguments.option("--only", request->only, "Run nobody's work but this student's")
      .shown_as("STUDENT");
  arguments.flag("--rerun", request->rerun, "Run again what has a result already");
  arguments.flag("--rescore", request->rescore, "Score the kept traces again; needs no GPU");
  arguments.flag("--no-sandbox", request->no_sandbox, "Run students' code with all of your rights");
  bind_slurm(arguments, request->slurm);
  return [request] {
    request->course = course_at_hand(request->course);
    return grading::grade(*request);
  };
}

const Command command("grade", Audience::staff,
                      "Grade a class, from its download to the sheet to upload", bind);

}  // namespace
}  // namespace overlab::cli::grade_command
