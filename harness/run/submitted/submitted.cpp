#include "run/submitted/submitted.h"

namespace overlab::submitted {

Program build(const Lab& lab, const Request& request) {
  const fs::path file = fs::canonical(request.solution);
  Program program{.name = file.filename()};
  const project::Project project = project::find_project({file}, lab.rubric.program->flags, "");
  program.build = project::build(project, {.gpu = request.gpu});
  program.failure = program.build->failure;
  program.sources[program.name] = read_file(file);
  program.shown_name = [file](const fs::path& path) {
    return is_same_file(path, file) ? file.filename().string() : "";
  };
  return program;
}

}  // namespace overlab::submitted
