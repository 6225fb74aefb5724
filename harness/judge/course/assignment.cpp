#include "judge/course/assignment.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "judge/course/yaml.h"

namespace overlab {
namespace {

fs::path find_file(const Course& course, const std::string& name) {
  for (const fs::path& file : {course.dir() / "assignments" / (name + ".yaml"), fs::path(name)}) {
    if (is_file(file)) return file;
  }
  const std::vector<std::string> names = assignment_names(course);
  if (names.empty()) {
    throw InputError("there is no assignment '{}': {} has none", name,
                     course.dir() / "assignments");
  }
  throw InputError("there is no assignment '{}'; did you mean '{}'? The course has {}", name,
                   nearest(name, names), join(names, ", "));
}

double above_zero(const yaml::Node& node) {
  if (node.number() <= 0) node.fail("must be above zero");
  return node.number();
}

Assignment::Part read_part(const Course& course, const yaml::Node& node) {
  Assignment::Part part;
  const yaml::Node lab = node.is_map() ? node.only({"lab", "weight"}).required("lab") : node;
  const std::string word = lab.text();
  try {
    part.lab = course.name_of(word).name;
  } catch (const InputError& error) {
    lab.fail(fmt::format("is wrong: {}", error.what()));
  }
  if (node.is_map() && node["weight"]) part.weight = above_zero(node["weight"]);
  return part;
}

}  // namespace

Assignment load_assignment(const Course& course, const std::string& name) {
  Assignment assignment;
  assignment.file = find_file(course, name);
  const auto root = yaml::Node::parse(yaml::read_text(assignment.file), assignment.file.string());
  root.only({"title", "column", "points", "labs"});

  assignment.name = assignment.file.stem().string();
  assignment.title = root["title"].text_or(assignment.name);
  assignment.column = root["column"].text_or(assignment.title);
  if (root["points"]) assignment.points = above_zero(root["points"]);
  for (const yaml::Node& node : root.required("labs").items()) {
    const Assignment::Part part = read_part(course, node);
    if (std::ranges::count(assignment.labs, part.lab, &Assignment::Part::lab) > 0) {
      node.fail(fmt::format("lists '{}' twice", part.lab));
    }
    assignment.labs.push_back(part);
  }
  if (assignment.labs.empty()) root["labs"].fail("must list at least one lab");
  return assignment;
}

std::vector<std::string> assignment_names(const Course& course) {
  std::vector<std::string> names;
  for (const fs::path& file : entries_of(course.dir() / "assignments")) {
    if (file.extension() == ".yaml") names.push_back(file.stem());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace overlab
