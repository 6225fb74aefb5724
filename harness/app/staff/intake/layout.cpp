#include "app/staff/intake/layout.h"

#include <algorithm>

#include "app/staff/intake/rules.h"
#include "base/text.h"

namespace overlab::intake {
namespace {

using Tops = std::vector<Top>;

bool from_a_system(const Top& top) { return top.label.system != System::plain; }

/// solution.cu or a numbered copy of it, but not solution-10231.cu, which bears a student's id.
bool is_the_solution(const std::string& name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return original_stem(name) == "solution" && std::ranges::count_if(name, is_digit) < 3;
}

/// "submissions", "late", "Section B" or "lab-2": what a TA calls a part of a class.
bool names_a_part(const std::string& name) {
  const std::string lower = to_lower(name);
  const bool numbered_lab = lower.starts_with("lab") && lower.size() > 3 &&
                            lower.find_first_not_of("0123456789-_ ", 3) == lower.npos;
  const bool section =
      lower.starts_with("section") || (lower.starts_with("sec") && lower.size() <= 5);
  return numbered_lab || section || lower == "late" || lower.ends_with("submissions");
}

/// Moodle numbers a student anew in each assignment. Where a name is one student's in every lab's
/// download, this gives them one number: the roster's, if it has one of them.
void join_moodle_students(Tops& tops, const DownloadOptions& options) {
  std::map<std::string, std::vector<Top*>> by_name;
  for (Top& top : tops) {
    if (top.label.system == System::moodle && !top.label.name.empty() && !top.lab_folder.empty())
      by_name[top.label.name].push_back(&top);
  }
  for (const auto& [name, own] : by_name) {
    std::map<std::string, std::string> numbers;  // by lab
    const std::set<std::string> on_roster = options.ids_named(name);
    bool namesakes = on_roster.size() > 1;
    std::string chosen = own[0]->label.id;
    for (const Top* top : own) {
      const std::string& id = top->label.id;
      namesakes |= numbers.emplace(top->lab_folder, id).first->second != id;
      if (on_roster.empty() ? options.on_roster(id) : on_roster.contains(id)) chosen = id;
    }
    if (namesakes) continue;
    for (Top* top : own) top->label.id = chosen;
  }
}

class Layout {
 public:
  Layout(const Source& source, const std::string& name, const Course& course,
         const DownloadOptions& options)
      : source_(source), name_(name), course_(course), options_(options) {}

  Tops tops() const {
    Top whole;
    for (std::size_t i = 0; i < source_.entries().size(); ++i) {
      if (source_.results_around(source_.entries()[i]).empty()) whole.entries.push_back(i);
    }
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
    for (std::size_t i = 0; i < tops.size(); ++i) {
      tops[i].label = labels[i];
      if (!from_a_system(tops[i])) tops[i].label.id = without_lab(labels[i].id);
    }
    return tops;
  }

  /// ada_move-the-sync is ada's, if the roster has her.
  std::string without_lab(const std::string& id) const {
    for (const LabName& lab : course_.labs()) {
      if (id.size() < lab.name.size() + 2 || !id.ends_with(lab.name)) continue;
      std::string student = id.substr(0, id.size() - lab.name.size() - 1);
      if (options_.on_roster(student) && !options_.on_roster(id)) return student;
    }
    return id;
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

  /// A folder that may hold a part of the class.
  struct Group {
    Tops members;
    bool certain = false;  ///< a single student in a folder is more likely the folder's owner
    bool only_by_canvas_names = false;  ///< which a student's own files can have by chance
  };

  /// One lab's files, or a section's, named after their students. `alone` says that no work lies
  /// beside the folder.
  std::optional<Group> plain_group(const Top& folder, Tops members, bool alone) const {
    const auto known = std::ranges::count_if(members, [&](const Top& top) {
      return holds_work(top) && could_be_a_student(top) && on_roster(top);
    });
    const bool named = is_a_lab(folder) || names_a_part(folder.name);
    const bool vouched = known > 1 || (named && names_a_student(members));
    // The starter may lie among the students, but it more often lies among one student's drafts.
    const auto unnamed = std::erase_if(
        members, [&](const Top& top) { return holds_work(top) && !could_be_a_student(top); });
    if (!vouched && (unnamed > 0 || (!named && known == 0))) return std::nullopt;
    for (Top& member : members) {
      if (is_a_lab(folder) || !(alone || from_a_system(member)))
        member.lab_folder = folder.name + '/';
    }
    const bool certain = vouched || (named && students_with_work(members) > 1);
    return Group{std::move(members), certain};
  }

  /// A section's download from a course system, to which the TA may have added a few.
  std::optional<Group> downloaded_group(Tops members) const {
    std::vector<Label> labels;
    std::size_t plain = 0;
    for (const Top& member : members) {
      if (holds_work(member) && from_a_system(member)) labels.push_back(member.label);
      plain += holds_work(member) && !from_a_system(member);
    }
    const bool several = names_several_students(labels);
    if (std::ranges::none_of(members, from_a_system) ||
        (plain > 0 && (!several || plain >= labels.size()))) {
      return std::nullopt;
    }
    const bool unconfirmed = std::ranges::all_of(labels, [&](const Label& label) {
      return label.system == System::canvas && !options_.on_roster(label.id);
    });
    return Group{std::move(members), several, unconfirmed};
  }

  /// Opens the folders that hold a part of the class.
  Tops with_groups_opened(Tops tops) const {
    std::map<const Top*, Group> groups;
    std::size_t own_folders = 0;
    const bool alone = std::ranges::count_if(tops, [&](const Top& t) { return holds_work(t); }) < 2;
    for (const Top& top : tops) {
      if (!top.folder || from_a_system(top)) continue;
      std::optional<Group> group;
      if (!on_roster(top)) {
        const Tops members = inside(top);
        group = plain_group(top, members, alone);
        if (!group) group = downloaded_group(members);
      }
      if (group) groups[&top] = std::move(*group);
      own_folders += !group && holds_work(top);
    }
    const auto is_certain = [&](const auto& entry) {
      return entry.second.certain &&
             !(entry.second.only_by_canvas_names && own_folders > groups.size());
    };
    if (std::ranges::none_of(groups, is_certain)) return tops;
    Tops opened;
    for (const Top& top : tops) {
      const Tops members = groups.contains(&top) ? groups[&top].members : Tops{top};
      opened.insert(opened.end(), members.begin(), members.end());
    }
    join_moodle_students(opened, options_);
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

std::vector<Top> find_tops(const Source& source, const std::string& name, const Course& course,
                           const DownloadOptions& options) {
  return Layout(source, name, course, options).tops();
}

}  // namespace overlab::intake
