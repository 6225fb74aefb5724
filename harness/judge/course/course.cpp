#include "judge/course/course.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/text.h"
#include "judge/course/program_files.h"
#include "judge/course/rubric.h"

namespace overlab {
namespace {

/// "My_Lab/" is "my-lab": shells complete a folder with a slash.
std::string plain(std::string_view word) {
  std::string text = to_lower(trim(word));
  while (text.ends_with('/')) text.pop_back();
  std::ranges::replace_if(
      text, [](char c) { return c == '_' || c == ' '; }, '-');
  return text;
}

std::vector<LabName> list_labs(const fs::path& labs_dir) {
  std::vector<LabName> labs;
  for (const fs::directory_entry& entry : fs::directory_iterator(labs_dir)) {
    const std::string folder = entry.path().filename().string();
    const std::size_t dash = folder.find('-');
    const std::optional<int> number = to_number<int>(std::string_view(folder).substr(0, dash));
    if (entry.is_directory() && number && dash != std::string::npos) {
      labs.push_back({*number, folder.substr(dash + 1), folder});
    }
  }
  std::ranges::sort(labs, {}, &LabName::number);
  for (auto lab = labs.begin(); lab != labs.end(); ++lab) {
    const auto twin = std::find_if(labs.begin(), lab, [&](const LabName& other) {
      return other.number == lab->number || other.name == lab->name;
    });
    if (twin != lab) {
      throw InputError("{} has both {} and {}; each lab needs its own number and name", labs_dir,
                       twin->folder, lab->folder);
    }
  }
  return labs;
}

void add_headers(Digest& digest, const fs::path& dir) {
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(dir), {})) {
    if (file.extension() == ".h" || file.extension() == ".cuh")
      digest.add(decode_text(read_file(file)));
  }
}

fs::path find_driver(const fs::path& course, const yaml::Node& name) {
  const fs::path file = fs::path("labs") / "drivers" / (name.text() + ".cu");
  for (const fs::path& dir : {course, Course::stock_dir()}) {
    if (fs::exists(dir / file)) return dir / file;
  }
  name.fail(fmt::format("is '{}', but there is no {}", name.text(), course / file));
}

/// Returns LabVersion::runs.
std::string add_driver(Lab& lab, const fs::path& course, const yaml::Node& rubric) {
  lab.driver = find_driver(course, rubric["driver"]);
  if (!fs::exists(lab.dir / "lab.h")) throw InputError("{} has no lab.h", lab.dir);
  const std::string driver = decode_text(read_file(lab.driver));
  check_fact_arguments(rubric, decode_text(read_file(lab.dir / "lab.h")) + "\n" + driver);
  Digest runs;
  runs.add(driver);
  add_headers(runs, lab.driver.parent_path());
  add_headers(runs, lab.dir);
  return runs.str();
}

}  // namespace

Course::Course(const fs::path& dir)
    : dir_(dir.empty() ? stock_dir() : fs::weakly_canonical(fs::absolute(dir))) {
  std::error_code ignored;
  if (!fs::is_directory(dir_ / "labs", ignored)) {
    if (dir.empty())
      throw MachineError("the course is missing from {}; install overlab again", dir_);
    throw InputError("{} is not a course: it has no labs folder", dir);
  }
  labs_ = list_labs(dir_ / "labs");
}

fs::path Course::stock_dir() { return layout::share_dir() / "course"; }

bool Course::is_stock() const { return is_same_file(dir_, stock_dir()); }

const LabName* Course::find(std::string_view word) const {
  const std::string text = plain(word);
  const std::optional<int> number = to_number<int>(text);
  const auto found = std::ranges::find_if(labs_, [&](const LabName& lab) {
    return lab.number == number || plain(lab.name) == text || plain(lab.folder) == text;
  });
  return found == labs_.end() ? nullptr : &*found;
}

const LabName& Course::name_of(std::string_view word) const {
  if (const LabName* lab = find(word)) return *lab;
  if (labs_.empty()) throw InputError("the course in {} has no labs", dir_);
  if (to_number<int>(word)) {
    throw InputError("there is no lab {}; they go from {} to {}, and `overlab list` shows them",
                     word, labs_.front().number, labs_.back().number);
  }
  std::vector<std::string> names;
  for (const LabName& lab : labs_) names.push_back(lab.name);
  throw InputError("there is no lab '{}'; did you mean '{}'?", word, nearest(word, names));
}

Lab Course::lab(std::string_view word) const {
  Lab lab;
  static_cast<LabName&>(lab) = name_of(word);
  lab.dir = dir_ / "labs" / lab.folder;
  lab.reference = dir_ / "reference" / lab.folder;

  const fs::path rubric_file = dir_ / "rubric" / (lab.folder + ".yaml");
  const std::string rubric = yaml::read_text(rubric_file);
  const yaml::Node rubric_tree = yaml::Node::parse(rubric, rubric_file.string());
  lab.rubric = parse_rubric(rubric_tree);
  const std::string runs = lab.rubric.program ? add_program_files(lab, dir_, rubric_tree)
                                              : add_driver(lab, dir_, rubric_tree);

  Digest scoring;
  scoring.add(rubric);
  if (const fs::path key_file = lab.reference / answers_file; fs::exists(key_file)) {
    const std::string key = yaml::read_text(key_file);
    lab.key = parse_answer_key(key, key_file.string(), lab.rubric);
    scoring.add(key);
  }

  lab.version = {.runs = runs, .scoring = scoring.str()};
  return lab;
}

const LabName* Course::lab_of_folder(const fs::path& folder) const {
  // A folder named by a bare number is more likely a student's id than a lab.
  const std::string name = folder.filename().string();
  return to_number<int>(name) ? nullptr : find(name);
}

const LabName* Course::infer(const fs::path& solution, std::string_view text) const {
  fs::path folder = fs::absolute(solution).lexically_normal().parent_path();
  if (const LabName* lab = lab_of_folder(folder)) return lab;
  if (const std::string marked = marked_lab(text); !marked.empty()) {
    if (const LabName* lab = find(marked)) return lab;
  }
  // Only the numbered name counts further up: any folder may happen to have a lab's bare name.
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    const LabName* lab = lab_of_folder(folder);
    if (lab != nullptr && folder.filename() == lab->folder) return lab;
  }
  return nullptr;
}

std::string marked_lab(std::string_view bytes) {
  constexpr std::string_view marker = "overlab:";
  for (std::string line : split(decode_text(bytes), '\n')) {
    std::ranges::replace_if(
        line, [](unsigned char c) { return c >= 0x80; }, ' ');  // pasted spaces are not ASCII
    std::string_view rest = trim(line);
    if (!rest.starts_with("//")) continue;
    rest = trim(rest.substr(2));
    if (!rest.starts_with(marker)) continue;
    rest = trim(rest.substr(marker.size()));
    return std::string(rest.substr(0, rest.find_first_of(" \t")));
  }
  return "";
}

}  // namespace overlab
