#include <fmt/core.h>

#include "app/cli/command.h"
#include "app/cli/course_options.h"
#include "app/cli/package_options.h"
#include "app/staff/grading/autograder.h"

namespace overlab::cli::export_command {
namespace {

struct Options {
  std::string site;
  std::string output = "autograder.zip";
  grading::GradeRequest request;
  PackageOptions carried;
};

Exit run(Options options) {
  check_output("-o", Output::zip, options.output);
  options.request.course = course_at_hand(options.request.course);
  const std::optional<authoring::Package> package = options.carried.choose();
  grading::export_gradescope(options.request, package ? &*package : nullptr, options.output);
  fmt::print("Upload {} under Configure Autograder in Gradescope, with 2 GB of memory or more.\n",
             options.output);
  if (!package) {
    fmt::print(
        "Unless the image has a CUDA Toolkit or conda, first add the micromamba program to the "
        "zip.\n");
  }
  fmt::print("The zip holds these labs' answer keys, so keep it from students.\n");
  return Exit::ok;
}

void bind(Arguments& arguments, Options& options) {
  arguments.option("site", options.site, "The site to write an autograder for")
      .required()
      .one_of({"gradescope"});
  arguments.option("--lab LAB", options.request.labs, "The labs that it grades");
  arguments.option("--assignment NAME", options.request.assignment,
                   "Or an assignment of the course");
  arguments.option("-o,--out,--output FILE", options.output, "The zip to write (autograder.zip)");
  arguments.flag("--no-sandbox", options.request.no_sandbox,
                 "Have it run students' code unconfined, with the keys and the results in reach");
  options.carried.bind(arguments);
  bind_course(arguments, options.request.course);
}

const Command command("export", Audience::staff, "Write an autograder for Gradescope", bind, run);

}  // namespace
}  // namespace overlab::cli::export_command
