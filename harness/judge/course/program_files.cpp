#include "judge/course/program_files.h"

#include <fmt/core.h>

#include "base/digest.h"
#include "base/encoding.h"
#include "judge/course/course.h"

namespace overlab {
namespace {

/// A handout has no reference folder, and so lacks a checker that is kept there.
fs::path find_checker(const Lab& lab, const fs::path& course, const yaml::Node& name) {
  const fs::path shared = fs::path("labs") / "checkers" / name.text();
  for (const fs::path& file :
       {lab.reference / name.text(), course / shared, Course::stock_dir() / shared}) {
    if (is_file(file)) return file;
  }
  if (!fs::exists(lab.reference)) return {};
  name.fail(fmt::format("is '{}', but there is neither {} nor {}", name.text(),
                        lab.reference / name.text(), course / shared));
}

void add_path(Digest& digest, const fs::path& path) {
  digest.add(path.filename().native());
  if (is_file(path)) digest.add(read_file(path));
  if (!fs::is_directory(path)) return;
  for (const fs::path& entry : entries_of(path)) add_path(digest, entry);
}

void add_lab_file(Digest& digest, const Lab& lab, const yaml::Node& name) {
  const fs::path path = lab.dir / name.text();
  if (!fs::exists(path))
    name.fail(fmt::format("names '{}', but there is no {}", name.text(), path));
  add_path(digest, path);
}

void add_values(Digest& digest, const yaml::Node& node) {
  digest.add(node.key());
  if (node.is_scalar()) {
    digest.add(node.text());
    return;
  }
  for (const yaml::Node& inner : node.is_map() ? node.members() : node.items()) {
    add_values(digest, inner);
  }
}

}  // namespace

std::string add_program_files(Lab& lab, const fs::path& course, const yaml::Node& rubric) {
  check_fact_arguments(rubric, decode_text(read_if_there(lab.starter())));
  const yaml::Node program = rubric["program"];
  Digest runs;
  for (const yaml::Node& member : program.members()) {
    if (member.key() != "pieces") add_values(runs, member);
  }
  for (const yaml::Node& name : program["provided"].items()) add_lab_file(runs, lab, name);
  for (const yaml::Node& one : program["cases"].items()) {
    if (one["input"]) add_lab_file(runs, lab, one["input"]);
  }
  if (const yaml::Node name = program["answer"]["checker"]) {
    lab.checker = find_checker(lab, course, name);
    add_path(runs, lab.checker);
    for (const fs::path& file : entries_of(lab.checker.parent_path())) {
      if (file.extension() == ".h") add_path(runs, file);
    }
  } else {
    add_path(runs, lab.solution());
  }
  return runs.str();
}

}  // namespace overlab
