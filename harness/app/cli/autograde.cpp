#include <fmt/core.h>

#include <algorithm>

#include "app/cli/course_options.h"
#include "app/staff/grading/autograder.h"

namespace overlab::cli::autograde_command {
namespace {

struct Options {
  std::string format = "gradescope";
  grading::GradeRequest request;
};

/// The site needs a reply even when this machine can grade nothing.
std::vector<hosted::Part> parts_for(const grading::GradeRequest& request) {
  try {
    return grading::autograde(request);
  } catch (const MachineError& error) {
    fmt::print(stderr, "overlab: {}\n", error.what());
    return {hosted::unjudged_part(error.what())};
  }
}

Exit run(const Options& options) {
  const std::vector<hosted::Part> parts = parts_for(options.request);
  fmt::print("{}", hosted::results_for(options.format, parts));
  const auto unjudged = [](const hosted::Part& part) {
    return part.result.status == Status::unjudged;
  };
  return std::ranges::any_of(parts, unjudged) ? Exit::unjudged : Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments
      .option("submission DIR", options.request.submissions, "The folder of one student's files")
      .required();
  arguments.option("--lab LAB", options.request.labs, "The labs to grade");
  arguments.option("--assignment NAME", options.request.assignment,
                   "Or an assignment of the course");
  arguments.option("--format", options.format, "Whose results.json to print (gradescope)")
      .one_of({"gradescope", "prairielearn"});
  arguments.option("--timeout SECONDS", options.request.timeout, "How long one solution may run")
      .positive();
  arguments.flag("--no-sandbox", options.request.no_sandbox,
                 "Run the student's code unconfined, with the keys and the results in its reach");
  bind_course(arguments, options.request.course);
}

const Command command("autograde", Audience::staff,
                      "Grade one student's upload on a hosted autograder", bind, run);

}  // namespace
}  // namespace overlab::cli::autograde_command
