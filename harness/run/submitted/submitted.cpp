#include "run/submitted/submitted.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/text.h"
#include "run/compile/scan.h"
#include "run/submitted/plan.h"
#include "run/submitted/recipes.h"

namespace overlab::submitted {
namespace {

/// A submission's program, and the ways to build it.
struct Survey {
  Survey(const Lab& lab, const Request& request) : tree(request.solution, request.root) {
    const Provided provided = read_provided(lab);
    const Selection chosen = select(lab, request, tree, provided);
    found = chosen.found;
    found.name = tree.shown(found.main.empty() ? tree.folder() : found.main);
    if (!chosen.holder.empty()) found.files[tree.shown(chosen.holder)] = *tree.text(chosen.holder);
    if (found.failure) {
      if (!found.main.empty()) found.sources[found.name] = *tree.text(found.main);
      found.files.insert(found.sources.begin(), found.sources.end());
      return;
    }
    direct = direct_plan(lab, chosen, tree, provided);
    by_recipe = recipe_plan(lab, chosen, tree, provided);
    found.sources = direct->own;
    found.files.insert(direct->own.begin(), direct->own.end());
    found.files.insert(direct->beside.begin(), direct->beside.end());
    if (by_recipe) {
      found.files.insert(by_recipe->own.begin(), by_recipe->own.end());
      for (const std::string& place : by_recipe->copy.skipped) {
        if (by_recipe->shown.at(place) != tree.shown(chosen.holder))
          found.other_programs.insert(by_recipe->shown.at(place));
      }
    }

    Digest digest;
    digest.add(found.arguments ? "--" + join(*found.arguments, "\n") : "");
    for (const std::optional<Plan>* plan : {&direct, &by_recipe}) {
      if (!*plan) continue;
      digest.add((*plan)->main).add((*plan)->project.target);
      digest.add(join((*plan)->project.nvcc_flags, "\n"));
      for (const fs::path& file : (*plan)->project.files) digest.add(file.native());
      for (const auto& [name, text] : (*plan)->copy.files) digest.add(name).add(text);
    }
    found.digest = digest.str();
  }

  Tree tree;
  Found found;
  std::optional<Plan> direct;
  std::optional<Plan> by_recipe;
};

std::string shown_in(const std::map<std::string, std::string>& shown, const std::string& place) {
  const auto found = shown.find(place);
  return found == shown.end() ? "" : found->second;
}

project::BuiltCopy build_plan(Plan& plan, const Request& request) {
  plan.copy.isolation = request.isolation;
  plan.copy.for_a_debugger = request.stands_alone;
  plan.copy.cache = request.cache.empty() ? layout::cache_dir() : request.cache;
  plan.copy.shown_name = [&](const std::string& place) { return shown_in(plan.shown, place); };
  return project::build_copy(plan.project, plan.copy, request.gpu);
}

/// A debugger and a profiler open the file that the line information names.
void name_real_files(Plan& plan, const fs::path& root) {
  for (const auto& [place, name] : plan.shown) {
    const std::string path = fs::absolute(root / name).lexically_normal();
    const bool is_code = is_source(place) || compile::is_header_name(place);
    if (is_code && is_file(path) && path.find_first_of("\"\\\n") == path.npos)
      plan.copy.files.at(place).insert(0, fmt::format("#line 1 \"{}\"\n", path));
  }
}

bool has_read_main(const project::BuiltCopy& made, const Plan& plan) {
  return std::ranges::count(made.read, plan.main) > 0;
}

/// It has a program only if that was made from the main file.
project::BuiltCopy build_by_recipe(Plan& plan, const Request& request) {
  project::BuiltCopy made = build_plan(plan, request);
  if (!has_read_main(made, plan) && plan.project.kind == project::Project::Kind::make) {
    const std::string commands = commands_in(plan.copy.files.at(plan.project.files[0]));
    const std::string target = target_from(plan.main, commands);
    if (!target.empty() && target != plan.project.target) {
      plan.project.target = target;
      made = build_plan(plan, request);
    }
  }
  project::Build& build = made.build;
  if (!build.failure && !has_read_main(made, plan)) {
    build.failure = {.kind = Failure::Kind::compile, .message = "the build makes another program"};
  }
  if (build.failure || made.programs.size() == 1) return made;

  for (const fs::path& wanted : {fs::path(plan.main).stem(), fs::path(plan.project.target)}) {
    for (const fs::path program : made.programs) {
      if (program.filename() == wanted.filename())
        build.program = build.folder.path() / "bin" / program.filename();
    }
  }
  if (build.program.empty()) {
    build.failure = {
        .kind = Failure::Kind::compile,
        .message = fmt::format("{} builds {} programs: {}", plan.project.files[0].filename(),
                               made.programs.size(), join(made.programs, ", ")),
        .help = fmt::format("say which with a comment in the source, such as `// {} "
                            "--target {}`",
                            line_mark, shell_word(made.programs[0]))};
  }
  return made;
}

project::BuiltCopy build_directly(Plan& plan, const Request& request) {
  project::Words& flags = plan.project.nvcc_flags;
  const std::string given = join(flags, " ");
  if (!contains(given, "cudart")) flags.emplace_back("-cudart=shared");
  // The device's link step takes a tenth of the time, and few programs need it.
  if (contains(given, "rdc") || contains(given, "relocatable")) return build_plan(plan, request);
  flags.emplace_back("--no-device-link");
  project::BuiltCopy made = build_plan(plan, request);
  const std::optional<Failure>& failure = made.build.failure;
  if (!failure || !contains(failure->help, "-rdc=true")) return made;
  flags.back() = "-rdc=true";
  return build_plan(plan, request);
}

/// Replaces the advice that is meant for `overlab run`.
void advise(Failure& failure, Survey& survey) {
  const Outline& outline = survey.tree.outline(survey.found.main);
  const bool is_for_a_driver = outline.defined.contains("run") && !outline.has_main &&
                               contains(*survey.tree.text(survey.found.main), "lab.h");
  if (is_for_a_driver) {
    failure.message = survey.found.name + " has `run` and no main, so it is for another lab";
    failure.help = "this lab takes a whole program; its README says how that is called";
  } else if (contains(failure.message, "undefined reference to `main'")) {
    failure.message = survey.found.name + " has no main";
    failure.help = "this lab takes a whole program; hand in the file with main too";
  } else if (contains(failure.message, "undefined reference") &&
             !contains(failure.help, "--nvcc")) {
    failure.help = "define it, or hand in the source file that does";
  } else if (contains(failure.message, "multiple definition")) {
    failure.help =
        fmt::format("name the program's sources in a comment: `// {} FILE...`", line_mark);
  } else if (contains(failure.help, "--nvcc")) {
    failure.help += fmt::format(" in a comment that starts `// {}`", line_mark);
  }
}

void take(Program& program, project::BuiltCopy made, const Plan& plan) {
  program.sources.clear();
  for (const auto& [place, name] : plan.shown) {
    if (place == plan.main || std::ranges::count(made.read, place) > 0)
      program.sources[name] = plan.copy.files.at(place);
  }
  std::map<std::string, std::string> shown = plan.shown;
  std::erase_if(shown, [&](const auto& one) { return !program.sources.contains(one.second); });
  program.shown_name = [shown](const fs::path& path) {
    return shown_in(shown, project::path_in_copy(path));
  };
  program.build = std::move(made.build);
}

bool is_in_a_source(const Failure& failure) {
  return !failure.site.frames.empty() && is_source(failure.site.frames[0].file);
}

void build_first_way_that_works(Program& program, Survey& survey, const Request& request) {
  std::optional<project::BuiltCopy> by_recipe;
  std::string missing_tool;
  try {
    if (survey.by_recipe) by_recipe = build_by_recipe(*survey.by_recipe, request);
  } catch (const MachineError& error) {
    missing_tool = error.what();
  }
  if (by_recipe && (!by_recipe->build.failure || (by_recipe->programs.size() > 1 &&
                                                  has_read_main(*by_recipe, *survey.by_recipe)))) {
    return take(program, std::move(*by_recipe), *survey.by_recipe);
  }

  // A recipe often works only on its author's machine.
  project::BuiltCopy direct = build_directly(*survey.direct, request);
  if (direct.build.failure && !missing_tool.empty()) throw MachineError(missing_tool);
  // An error in a source means more with the recipe's flags than without.
  if (direct.build.failure && by_recipe && is_in_a_source(*by_recipe->build.failure)) {
    return take(program, std::move(*by_recipe), *survey.by_recipe);
  }
  take(program, std::move(direct), *survey.direct);
}

}  // namespace

Found find(const Lab& lab, const Request& request) { return Survey(lab, request).found; }

Program build(const Lab& lab, const Request& request) {
  Survey survey(lab, request);
  Program program{.name = survey.found.name,
                  .failure = survey.found.failure,
                  .arguments = survey.found.arguments,
                  .sources = survey.found.files,
                  .shown_name = [](const fs::path&) { return std::string(); }};
  if (program.failure) return program;
  if (request.stands_alone) {
    name_real_files(*survey.direct, request.root);
    if (survey.by_recipe) name_real_files(*survey.by_recipe, request.root);
  }
  build_first_way_that_works(program, survey, request);
  if (request.gpu == 0 && !request.stands_alone) project::refuse_closed_library(*program.build);
  if (program.build->failure && program.build->failure->kind == Failure::Kind::compile)
    advise(*program.build->failure, survey);
  program.failure = program.build->failure;
  return program;
}

}  // namespace overlab::submitted
