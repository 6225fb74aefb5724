#include "run/submitted/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "run/compile/scan.h"
#include "run/project/closed_libraries.h"
#include "run/project/mirror.h"
#include "run/submitted/recipes.h"

namespace overlab::submitted {
namespace {

/// In the copy: stand-ins for the includes that the compiler would not find alone.
constexpr const char* strays_folder = "overlab-include";

/// An #include cannot spell these three.
std::string place_in_copy(const fs::path& file, const Parts& parts) {
  std::string place = file.lexically_relative(parts.top());
  std::ranges::replace_if(
      place, [](char letter) { return letter == '"' || letter == '\\' || letter == '\n'; }, '_');
  return place;
}

std::string including(const std::string& file, const fs::path& from) {
  const fs::path top = "/";
  return fmt::format("#include \"{}\"\n",
                     (top / file).lexically_relative((top / from).parent_path()));
}

Plan plan_of(const Lab& lab, const Selection& chosen, const Parts& parts, Tree& tree) {
  Plan plan{.project = {.nvcc_flags = split_words(lab.rubric.program->flags)},
            .main = place_in_copy(chosen.found.main, parts)};
  plan.project.nvcc_flags.insert(plan.project.nvcc_flags.end(), chosen.flags.begin(),
                                 chosen.flags.end());
  for (const fs::path& file : parts.files()) {
    const std::string place = place_in_copy(file, parts);
    plan.copy.files[place] = *tree.text(file);
    // A finding is shown at the student's line, and not in the lab's header.
    if (!parts.is_provided(file) || is_source(file)) plan.shown[place] = tree.shown(file);
    if (!parts.is_provided(file)) plan.own[tree.shown(file)] = *tree.text(file);
  }
  for (const auto& [wanted, file] : parts.strays()) {
    const std::string place =
        wanted.is_absolute() ? place_in_copy(wanted, parts) : (strays_folder / wanted).string();
    plan.copy.files.emplace(place, including(place_in_copy(file, parts), place));
  }
  if (!parts.strays().empty()) plan.copy.include_folders = {{"-idirafter", strays_folder}};
  return plan;
}

/// The student's own commands for this program: those of its recipe or of one beside it, and of a
/// script that compiles it. Their files are added to the plan's.
std::string own_commands(Plan& plan, const Selection& chosen, Tree& tree) {
  const fs::path& main = chosen.found.main;
  std::string commands;
  const auto add = [&](const fs::path& file, const std::string& text) {
    commands += text;
    plan.beside[tree.shown(file)] = *tree.text(file);
  };
  const fs::path recipe =
      chosen.recipe.empty() ? recipe_of_folder(tree, main.parent_path()) : chosen.recipe;
  if (!recipe.empty()) add(recipe, commands_in(*tree.text(recipe)));
  for (const fs::path& file : entries_of(main.parent_path())) {
    if (file.extension() != ".sh" || tree.text(file) == nullptr) continue;
    for (const std::string& line : split(commands_in(*tree.text(file)), '\n')) {
      if (contains(line, "nvcc") && has_word(line, main.filename().native())) add(file, line);
    }
  }
  return commands;
}

/// What the program would mean something else without, or not build without.
project::Words needed_flags(const Plan& plan, const std::string& commands) {
  constexpr const char* openmp = "-Xcompiler=-fopenmp";
  project::Words flags;
  const std::string given = join(plan.project.nvcc_flags, " ");
  const bool per_thread =
      contains(commands, "per-thread") || contains(commands, "PER_THREAD_DEFAULT_STREAM");
  if (per_thread && !contains(given, "default-stream"))
    flags.emplace_back("--default-stream=per-thread");
  for (const char* flag :
       {"-extended-lambda", "-expt-extended-lambda", "-expt-relaxed-constexpr"}) {
    if (contains(commands, flag)) flags.emplace_back(flag);
  }
  std::set<std::string> for_sources;
  for (const auto& [name, text] : plan.copy.files) {
    if (contains(text, "pragma omp")) for_sources.insert(openmp);
    for (const compile::Include& include : compile::includes_of(text)) {
      if (include.name == "omp.h") for_sources.insert(openmp);
      if (const auto* library = project::closed_library_with(include.name))
        for_sources.insert("-l" + std::string(library->file));
    }
  }
  flags.insert(flags.end(), for_sources.begin(), for_sources.end());
  return flags;
}

/// nvcc passes names to a shell unescaped, and takes kernels only from a .cu file.
std::string name_for_nvcc(Plan& plan, const std::string& place, const Outline& outline) {
  const fs::path path = place;
  const bool is_cuda = outline.has_kernels || !project::is_source_name(path);
  const std::string extension = is_cuda ? ".cu" : path.extension().string();
  const bool is_plain = std::ranges::all_of(
      path, [](const std::string& part) { return part == project::plain_name(part); });
  // The objects of two sources with one name would be one file.
  const bool is_taken = std::ranges::count(plan.project.files, path.stem(), &fs::path::stem) > 0;
  if (is_plain && !is_taken && path.extension() == extension) return place;
  const std::string name = fmt::format("overlab-{}{}", plan.project.files.size(), extension);
  plan.copy.files[name] = including(place, name);
  return name;
}

}  // namespace

Plan direct_plan(const Lab& lab, const Selection& chosen, Tree& tree, const Provided& provided) {
  Parts parts(tree, provided, chosen.found.main.parent_path());
  parts.add_source(chosen.found.main);
  for (const fs::path& file : chosen.listed) parts.add_source(file);
  parts.add_companions();

  Plan plan = plan_of(lab, chosen, parts, tree);
  for (const std::string& flag : needed_flags(plan, own_commands(plan, chosen, tree)))
    plan.project.nvcc_flags.push_back(flag);
  for (const fs::path& file : parts.sources()) {
    // Where the lab provides main, that may include the student's file.
    const auto includes_it = [&](const fs::path& other) {
      const std::vector<compile::Include> includes = compile::includes_of(*tree.text(other));
      return other != file &&
             std::ranges::count(includes, file.filename().native(), &compile::Include::name) > 0;
    };
    if (std::ranges::any_of(parts.sources(), includes_it)) continue;
    const std::string name = name_for_nvcc(plan, place_in_copy(file, parts), tree.outline(file));
    plan.project.files.emplace_back(name);
  }
  if (plan.project.files.empty()) plan.project.files = {plan.main};
  return plan;
}

std::optional<Plan> recipe_plan(const Lab& lab, const Selection& chosen, Tree& tree,
                                const Provided& provided) {
  const fs::path& main = chosen.found.main;
  fs::path recipe = chosen.recipe;
  for (const char* name : {"CMakeLists.txt", "Makefile"}) {
    if (provided.contains(name)) recipe = (recipe.empty() ? main : recipe).parent_path() / name;
  }
  if (recipe.empty() || !chosen.listed.empty()) return std::nullopt;
  Parts parts(tree, provided, recipe.parent_path());
  parts.add_source(main);
  parts.add_companions();
  parts.add_recipe(recipe);

  Plan plan = plan_of(lab, chosen, parts, tree);
  using Kind = project::Project::Kind;
  plan.project.kind = recipe.has_extension() ? Kind::cmake : Kind::make;
  plan.project.files = {place_in_copy(recipe, parts)};
  plan.project.target = chosen.target;
  for (const fs::path& file : parts.files()) {
    if (!is_source(file) || std::ranges::count(parts.sources(), file) > 0) continue;
    const Outline& outline = tree.outline(file);
    if (outline.has_main && !outline.main_is_conditional)
      plan.copy.skipped.push_back(place_in_copy(file, parts));
  }
  return plan;
}

}  // namespace overlab::submitted
