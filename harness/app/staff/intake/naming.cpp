#include "app/staff/intake/naming.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

#include "app/staff/intake/rules.h"
#include "base/text.h"

namespace overlab::intake {
namespace {

using Words = std::vector<std::string>;

std::string joined(const Words& words, std::size_t from, std::size_t to) {
  return join({words.begin() + from, words.begin() + to}, "_");
}

/// Full Name_PARTICIPANT_assignsubmission_file[_][file]. A group's has the group's name and id, and
/// that of the default group no number at all.
std::optional<Label> moodle_label(const TopName& top) {
  const Words words = split(top.name, '_');
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    const bool typed = words[i + 1] != "file";
    const bool numbered = i > 1 && all_digits(words[i - 1]);
    const bool default_group = i == 1 && (!typed || words[2] == "onlinetext");
    if (words[i] != "assignsubmission" || !(numbered || default_group)) continue;
    const std::string owner = joined(words, 0, i) + "_assignsubmission_file";
    return Label{
        .system = System::moodle,
        .id = words[i - 1],
        .name = words[0] == "Participant" ? "" : joined(words, 0, numbered ? i - 1 : i),
        .file = joined(words, i + 2, words.size()),
        .prefix = !top.folder ? owner + '_' : owner + (top.name.ends_with("file") ? "/" : "_/"),
        .typed = typed};
  }
  return std::nullopt;
}

/// Assignment_user_attempt_YYYY-MM-DD-HH-MM-SS(_file | .txt)
std::optional<Label> blackboard_label(const std::string& name) {
  constexpr std::string_view mark = "_attempt_";
  constexpr std::string_view date_shape = "0000-00-00-00-00-00";
  for (std::size_t at = name.find(mark); at != name.npos; at = name.find(mark, at + 1)) {
    const std::string date = name.substr(at + mark.size(), date_shape.size());
    const auto fits = [](char c, char shape) {
      return shape == '0' ? all_digits({&c, 1}) : c == shape;
    };
    const std::size_t end = at + mark.size() + date.size();
    if (!std::ranges::equal(date, date_shape, fits) || end == name.size()) continue;
    const bool has_own_name = name[end] == '_';
    return Label{.system = System::blackboard,
                 .id = name.substr(0, at),
                 .attempt = date,
                 .file = has_own_name ? name.substr(end + 1) : name,
                 .prefix = name.substr(0, end) + '_',
                 .typed = to_lower(name.substr(end)) == ".txt"};
  }
  return std::nullopt;
}

/// name[_LATE]_USERID_FILEID_file, [LATE_]anon_ID_FILEID_file, or name[_LATE]_USERID_text.html
struct CanvasReading {
  Label label;
  std::string file_id;
};

std::vector<CanvasReading> canvas_readings(const std::string& name) {
  const Words words = split(name, '_');
  const auto is_late = [&](std::size_t i) { return to_lower(words[i]) == "late"; };
  std::vector<CanvasReading> readings;
  for (std::size_t id = 1; id + 1 < words.size(); ++id) {
    const bool anonymous = words[id - 1] == "anon" && (id == 1 || (id == 2 && is_late(0)));
    const bool typed =
        id + 2 == words.size() && (words.back() == "text.html" || words.back() == "link.html");
    const bool has_file = id + 2 < words.size() && all_digits(words[id + 1]);
    if (!(anonymous || all_digits(words[id])) || !(typed || has_file)) continue;
    const bool late = id > 1 && is_late(anonymous ? 0 : id - 1);
    const std::size_t file = typed ? id + 1 : id + 2;
    readings.push_back({{.system = System::canvas,
                         .id = words[id],
                         .name = anonymous ? "" : joined(words, 0, late ? id - 1 : id),
                         .file = joined(words, file, words.size()),
                         .prefix = joined(words, 0, file) + '_',
                         .file_id = std::strtoull(words[id + 1].c_str(), nullptr, 10),
                         .late = late,
                         .typed = typed},
                        typed ? "" : words[id + 1]});
  }
  return readings;
}

/// How many digits the two numbers have.
using Widths = std::pair<std::size_t, std::size_t>;

Widths widths_of(const CanvasReading& reading) {
  return {reading.label.id.size(), reading.file_id.size()};
}

/// Canvas's own numbers are not as short as those of "lab_1_2" or of a date.
bool has_long_numbers(const CanvasReading& reading) {
  return reading.label.id.size() > 2 && (reading.label.typed || reading.file_id.size() > 2);
}

/// `usual` is from the names that can be read in one way only. Of equals the first is taken: a
/// number is more often at the start of a student's file name than in the middle of their own.
std::optional<CanvasReading> likeliest(const std::vector<CanvasReading>& readings,
                                       const std::set<std::string>& known,
                                       const std::set<Widths>& usual) {
  const auto rank = [&](const CanvasReading& reading) {
    const Label& label = reading.label;
    return std::tuple(known.contains(label.id), usual.contains(widths_of(reading)),
                      has_long_numbers(reading), label.late, label.id.size() > 1);
  };
  if (readings.empty()) return std::nullopt;
  return *std::ranges::max_element(readings, {}, rank);
}

Label plain_label(const TopName& top) {
  const std::string id = top.folder ? top.name : stem_of(top.name);
  return {.id = id, .file = top.folder ? "" : top.name, .prefix = id + '_'};
}

}  // namespace

std::vector<Label> read_labels(const std::vector<TopName>& names,
                               const std::set<std::string>& canvas_ids) {
  const bool gradescope = std::ranges::count(names, metadata_file, &TopName::name) > 0;
  std::set<Widths> usual;
  std::size_t like_canvas = 0;
  std::size_t unlike = 0;
  for (const TopName& top : names) {
    const std::vector<CanvasReading> readings = canvas_readings(top.name);
    if (readings.size() == 1) usual.insert(widths_of(readings[0]));
    like_canvas += !readings.empty();
    unlike += readings.empty() && (top.folder || may_be_work(top.name));
  }
  // Among plain names, cy_lab_1_2_final.cu is one more.
  const auto is_credible = [&](const CanvasReading& reading) {
    return like_canvas > unlike || has_long_numbers(reading) ||
           canvas_ids.contains(reading.label.id);
  };

  std::vector<Label> labels;
  std::map<std::string, std::set<std::string>> canvas_names;
  for (const TopName& top : names) {
    if (const auto moodle = moodle_label(top)) {
      labels.push_back(*moodle);
    } else if (const auto blackboard = blackboard_label(top.name)) {
      labels.push_back(*blackboard);
    } else if (gradescope && top.folder && top.name.starts_with("submission_")) {
      labels.push_back({.system = System::gradescope, .id = top.name, .prefix = top.name + '/'});
    } else if (const auto canvas = likeliest(canvas_readings(top.name), canvas_ids, usual);
               canvas && is_credible(*canvas)) {
      labels.push_back(canvas->label);
      canvas_names[canvas->label.id].insert(canvas->label.name);
    } else {
      labels.push_back(plain_label(top));
    }
  }
  // ada_2024_01_lab.cu and bo_2024_01_lab.cu only look like Canvas's: no two people share an id.
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool shared = labels[i].system == System::canvas && canvas_names[labels[i].id].size() > 1;
    if (shared && !canvas_ids.contains(labels[i].id)) labels[i] = plain_label(names[i]);
  }
  return labels;
}

bool names_several_students(const std::vector<Label>& labels) {
  std::set<std::string> ids;
  std::set<std::string> names;  // run_100_200_a.cu and run_300_400_a.cu are one person's
  for (const Label& label : labels) {
    if (label.system == System::plain) continue;
    ids.insert(label.id);
    names.insert(label.system == System::canvas && !label.name.empty() ? label.name : label.id);
  }
  return ids.size() > 1 && names.size() > 1;
}

}  // namespace overlab::intake
