#include "batch/intake/layout.h"

#include <algorithm>

#include "base/text.h"
#include "batch/intake/rules.h"

namespace overlab::intake {
namespace {

using Tops = std::vector<Top>;

bool from_a_system(const Top& top) { return top.label.system != System::plain; }

/// solution.cu or a numbered copy of it, but not solution-10231.cu, which bears a student's id.
bool is_the_solution(const std::string& name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return original_stem(name) == "solution" && std::ranges::count_if(name, is_digit) < 3;
}

class Layout {
 public:
  Layout(const Source& source, const std::string& name, const Course& course,
         const DownloadOptions& options)
      : source_(source), name_(name), course_(course), options_(options) {}

  Tops tops() const {
    Top whole;
    for (std::size_t i = 0; i < source_.entries().size(); ++i) whole.entries.push_back(i);
    Tops tops = inside(whole);
    if (!options_.one_student) tops = unwrapped(with_groups_opened(tops));
    if (options_.one_student || is_one_students(tops)) {
      for (Top& top : tops) top.label = {.id = name_, .file = top.name, .prefix = name_ + '_'};
    }
    return tops;
  }

 private:
  Tops inside(const Top& folder) const {
    const std::string parent = folder.name.empty() ? "" : folder.parent + folder.name + '/';
    std::map<std::string, Top> found;
    for (std::size_t i : folder.entries) {
      const Entry& entry = source_.entries()[i];
      if (!entry.path.starts_with(parent)) continue;
      const std::string rest = entry.path.substr(parent.size());
      const std::string name = rest.substr(0, rest.find('/'));
      if (name.empty() || name == "." || name == ".." || !clutter_in(name).empty()) continue;
      Top& top = found[name];
      top.name = name;
      top.parent = parent;
      top.folder |= name != rest || entry.kind == Entry::Kind::folder;
      top.entries.push_back(i);
    }
    Tops tops;
    for (auto& [name, top] : found) tops.push_back(std::move(top));
    const std::vector<Label> labels = read_labels({tops.begin(), tops.end()}, options_.canvas_ids);
    for (std::size_t i = 0; i < tops.size(); ++i) tops[i].label = labels[i];
    return tops;
  }

  bool on_roster(const Top& top) const { return options_.on_roster(top.label.id); }
  bool is_a_lab(const Top& top) const {
    return top.folder && course_.lab_of_folder(top.name) != nullptr;
  }
  bool holds_work(const Top& top) const {
    return std::ranges::any_of(top.entries, [&](std::size_t i) {
      const std::string& path = source_.entries()[i].path;
      return may_be_work(path) && clutter_in(path).empty();
    });
  }
  /// By its name, it could be a student's rather than a part of one student's work.
  bool could_be_a_student(const Top& top) const {
    if (!top.folder) return may_be_work(top.name) && !is_the_solution(top.name);
    return !is_a_lab(top) && top.name != "build" && top.name != "src";
  }
  std::ptrdiff_t students_with_work(const Tops& tops) const {
    return std::ranges::count_if(
        tops, [&](const Top& top) { return could_be_a_student(top) && holds_work(top); });
  }
  bool names_a_student(const Tops& tops) const {
    return std::ranges::any_of(tops, [&](const Top& top) {
      return from_a_system(top) || (could_be_a_student(top) && on_roster(top));
    });
  }

  /// A workspace, a clone or a pack, rather than a folder of students.
  bool is_one_students(const Tops& tops) const {
    const auto is_a_sign = [&](const Top& top) {
      return is_a_lab(top) ? course_.lab_of_folder(top.name)->folder == top.name
                           : top.name == "overlab-pack.json";
    };
    if (names_a_student(tops)) return false;
    // A class may have the starter, or one unpacked pack, lying among its students.
    if (std::ranges::any_of(tops, is_a_sign)) return students_with_work(tops) < 2;
    return std::ranges::none_of(tops, [&](const Top& top) { return could_be_a_student(top); });
  }

  /// Opens the folders that hold a part of the class: a section's download, or one lab's files.
  Tops with_groups_opened(Tops tops) const {
    std::map<const Top*, Tops> groups;
    bool certain = false;  // a single student in a folder is more likely the folder's owner
    for (const Top& top : tops) {
      if (!top.folder || from_a_system(top) || on_roster(top)) continue;
      Tops members = inside(top);
      const auto is_plain_work = [&](const Top& t) { return !from_a_system(t) && holds_work(t); };
      const auto is_no_student = [&](const Top& t) {
        return holds_work(t) && !could_be_a_student(t);
      };
      if (is_a_lab(top) && std::ranges::none_of(members, is_no_student)) {
        certain |= students_with_work(members) > 1 || names_a_student(members);
        for (Top& member : members) member.lab_folder = top.name + '/';
      } else if (std::ranges::any_of(members, from_a_system) &&
                 std::ranges::none_of(members, is_plain_work)) {
        std::vector<Label> labels;
        for (const Top& member : members) {
          if (holds_work(member)) labels.push_back(member.label);
        }
        certain |= names_several_students(labels);
      } else {
        continue;
      }
      groups[&top] = std::move(members);
    }
    if (!certain) return tops;
    Tops opened;
    for (const Top& top : tops) {
      const Tops members = groups.contains(&top) ? groups[&top] : Tops{top};
      opened.insert(opened.end(), members.begin(), members.end());
    }
    return opened;
  }

  /// The folder that may be only a wrapper, as all the work lies in it; else null.
  const Top* only_folder(const Tops& tops) const {
    if (std::ranges::count_if(tops, &Top::folder) != 1 || names_a_student(tops) ||
        std::ranges::any_of(tops, may_be_work, &Top::name)) {
      return nullptr;
    }
    return &*std::ranges::find_if(tops, &Top::folder);
  }

  bool is_a_class(const Tops& tops, const Top& wrapper) const {
    if (names_a_student(tops)) return true;
    if (is_one_students(tops)) return false;
    if (to_lower(wrapper.name).ends_with("submissions")) return true;
    if (std::ranges::any_of(tops, [](const Top& top) { return !top.lab_folder.empty(); }))
      return true;
    // In a folder, loose .cu files one level down are one student's; an archive wraps them.
    const auto students = std::ranges::count_if(tops, [&](const Top& top) {
      return top.folder ||
             (source_.is_archive() ? may_be_work(top.name) : archive_suffix(top.name) > 0);
    });
    if (!wrapper.parent.empty()) return students > 1 && students_with_work(tops) > 1;
    const bool zipped_folder = source_.is_archive() && wrapper.name == name_;
    return students > 1 || (zipped_folder && only_folder(tops) != nullptr);
  }

  /// Goes down through folders that only wrap the class.
  Tops unwrapped(Tops tops) const {
    constexpr int most_wrappers = 8;
    Tops level = tops;
    for (int depth = 0; depth < most_wrappers && only_folder(level) != nullptr; ++depth) {
      const Top wrapper = *only_folder(level);
      level = with_groups_opened(inside(wrapper));
      if (is_a_class(level, wrapper)) tops = level;
    }
    return tops;
  }

  const Source& source_;
  const std::string& name_;
  const Course& course_;
  const DownloadOptions& options_;
};

}  // namespace

bool may_be_work(const std::string& name) {
  return extension_of(name) == ".cu" || archive_suffix(name) > 0;
}

std::vector<Top> find_tops(const Source& source, const std::string& name, const Course& course,
                           const DownloadOptions& options) {
  return Layout(source, name, course, options).tops();
}

}  // namespace overlab::intake
