#include "app/staff/intake/companions.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/staff/intake/choose.h"
#include "app/staff/intake/rules.h"
#include "base/encoding.h"
#include "base/lists.h"
#include "base/spelling.h"
#include "base/text.h"
#include "judge/course/written_work.h"
#include "judge/course/yaml.h"

namespace overlab::intake {
namespace {

using Files = std::vector<std::string>;

bool has_extension(const std::string& file, const std::set<std::string>& extensions) {
  return extensions.contains(extension_of(file));
}

bool is_text(const std::string& file) {
  return has_extension(file, {".yaml", ".yml", ".json", ".md", ".markdown", ".txt", ""});
}

/// The student's files as they bear on one lab.
class Surroundings {
 public:
  explicit Surroundings(const Search& search) : search_(search) {
    for (const std::string& file : search.work.files) {
      if (extension_of(file) == ".cu") source_folders_.insert(fs::path(file).parent_path());
    }
  }

  std::string text_of(const std::string& file) const {
    return decode_text(read_file(search_.work.root / file));
  }

  /// Those that may go with this lab, read or not.
  Files all() const {
    Files files = search_.work.files;
    for (const FileNote& file : search_.work.unread) {
      if (file.note == too_large) files.push_back(file.path);
    }
    return those(files, [&](const std::string& file) { return may_belong(file); });
  }

  /// The text files that may be `name`, in sets from the likeliest down.
  std::vector<Files> ranked(const std::string& name) const {
    std::vector<Files> ranks(4);
    for (const std::string& file : search_.work.files) {
      const bool readable = is_text(file) || extension_of(file) == extension_of(name);
      if (!readable || !may_belong(file) || !is_named_like(file, name)) continue;
      ranks[(has_the_name(file, name) ? 0 : 2) + (is_beside(file) ? 0 : 1)].push_back(file);
    }
    return ranks;
  }

  /// Allowing for an upload's "-1", Notepad's ".txt", and the solution's own name.
  bool has_the_name(const std::string& file, const std::string& name) const {
    const std::string extension = extension_of(file);
    const bool right_kind = extension == extension_of(name) || extension == ".txt" ||
                            (extension == ".yml" && name.ends_with(".yaml"));
    return right_kind && (original_stem(file) == original_stem(name) ||
                          stem_of(file) == stem_of(search_.solution));
  }

  bool is_named_like(const std::string& file, const std::string& name) const {
    return has_the_name(file, name) || mentions(original_stem(file), stem_of(name));
  }

 private:
  bool is_beside(const std::string& file) const {
    const fs::path folder = fs::path(file).parent_path();
    return folder == fs::path(search_.solution).parent_path() ||
           folder == folder_around(search_.solution);
  }

  bool may_belong(const std::string& file) const {
    if (file == search_.solution || is_a_reference(search_.course, file)) return false;
    if (is_beside(file)) return true;
    const fs::path folder = fs::path(file).parent_path();
    const LabName* folders = search_.course.lab_of_folder(folder);
    if (folders != nullptr) return folders->name == search_.lab.name;
    return search_.labs.size() == 1 || !source_folders_.contains(folder);
  }

  const Search& search_;
  std::set<fs::path> source_folders_;
};

class AnswerFinder {
 public:
  explicit AnswerFinder(const Search& search) : search_(search), around_(search) {}

  FoundAnswers find() {
    if (search_.lab.rubric.questions.empty()) return {};
    std::vector<Files> ranks = around_.ranked(name_);
    // Under any other name, only the questions' ids show what a file is.
    ranks.push_back(those(around_.all(), [&](const std::string& file) {
      return has_extension(file, {".yaml", ".yml"}) && !around_.is_named_like(file, name_);
    }));
    for (const Files& rank : ranks) {
      for (const std::string& file : rank) add(file);
      if (!found_.files.empty()) break;
    }
    if (found_.answers.size() < search_.lab.rubric.questions.size()) {
      for (const std::string& file : around_.all()) doubt(file);
    }
    return std::move(found_);
  }

 private:
  static bool asks(const Lab& lab, const std::string& id) {
    return std::ranges::count(lab.rubric.questions, id, &Question::id) > 0;
  }

  bool another_lab_asks(const std::string& id) const {
    return std::ranges::any_of(search_.labs, [&](const Lab& lab) {
      return lab.name != search_.lab.name && asks(lab, id);
    });
  }

  bool is_too_large(const std::string& file) const {
    std::error_code not_unpacked;
    return fs::file_size(search_.work.root / file, not_unpacked) > yaml::Limits().bytes;
  }

  MatchedAnswers answers_in(const std::string& file) const {
    if (is_too_large(file)) return {};
    Answers given = parse_answers(around_.text_of(file));
    std::erase_if(given, [&](const auto& answer) {
      return !asks(search_.lab, answer.first) && another_lab_asks(answer.first);
    });
    return match_answers(given, search_.lab.rubric);
  }

  void add(const std::string& file) {
    const MatchedAnswers matched = answers_in(file);
    if (matched.answers.empty()) return;
    found_.files.push_back(file);
    if (!around_.has_the_name(file, name_))
      found_.remarks.push_back(fmt::format("read {} as {}", file, name_));
    for (const auto& [key, id] : matched.respelled)
      found_.remarks.push_back(fmt::format("read '{}' in {} as '{}'", key, file, id));
    for (const Question& question : search_.lab.rubric.questions) {
      if (matched.answers.contains(question.id))
        merge(question, matched.answers.at(question.id), file);
    }
  }

  /// A resubmitted answer counts, unless it may be to another lab's question with the same id.
  void merge(const Question& question, const std::string& answer, const std::string& file) {
    const auto replaces = [&](const std::string& newer, const std::string& older) {
      return search_.work.replaces(newer, older) && !another_lab_asks(question.id);
    };
    std::string& source = sources_[question.id];
    if (source.empty() || replaces(file, source)) {
      source = file;
      found_.answers[question.id] = answer;
    } else if (answer != found_.answers[question.id] && question.points > 0 &&
               !replaces(source, file)) {
      found_.contradiction =
          fmt::format("{} and {} answer '{}' differently", source, file, question.id);
    }
  }

  void doubt(const std::string& file) {
    if (!mentions(original_stem(file), "answers") && std::ranges::count(found_.files, file) == 0)
      return;
    if (!is_text(file)) {
      found_.doubts.push_back(fmt::format("{} may hold answers, but is not a text file", file));
    } else if (is_too_large(file)) {
      found_.doubts.push_back(fmt::format("{} was not read, as it is larger than {} KiB", file,
                                          yaml::Limits().bytes >> 10));
    } else if (const MatchedAnswers matched = answers_in(file); !matched.strays.empty()) {
      found_.doubts.push_back(fmt::format("{} answers '{}'{}, which no question is called", file,
                                          matched.strays[0].substr(0, 40),
                                          matched.strays.size() > 1 ? " and more" : ""));
    } else if (parse_answers(around_.text_of(file)).empty() && is_filled_in(file)) {
      found_.doubts.push_back(fmt::format("{} has no line such as `{}: ...`", file,
                                          search_.lab.rubric.questions[0].id));
    }
  }

  bool is_filled_in(const std::string& file) const {
    std::string forms;
    for (const Lab& lab : search_.labs) forms += blank_answers(lab.rubric);
    return is_written(around_.text_of(file), forms);
  }

  const std::string name_{answers_file};
  const Search& search_;
  Surroundings around_;
  FoundAnswers found_;
  std::map<std::string, std::string> sources_;  ///< by question, the file that answers it
};

/// Without equal copies, and those that were handed in again.
Files current(const Files& files, const Search& search, const Surroundings& around) {
  std::set<std::string> seen;
  return those(files, [&](const std::string& file) {
    const auto replaces_it = [&](const std::string& other) {
      return search.labs.size() == 1 && search.work.replaces(other, file);
    };
    return std::ranges::none_of(files, replaces_it) && seen.insert(around.text_of(file)).second;
  });
}

}  // namespace

FoundAnswers find_answers(const Search& search) { return AnswerFinder(search).find(); }

FoundWriteup find_writeup(const Search& search, const ManualItem& item) {
  const Surroundings around(search);
  const auto is_filled_in = [&](const std::string& file) {
    return is_written(around.text_of(file), search.lab, item);
  };
  FoundWriteup found;
  Files blank;
  for (const Files& rank : around.ranked(item.file)) {
    found.files = current(those(rank, is_filled_in), search, around);
    if (!found.files.empty()) break;
    blank.insert(blank.end(), rank.begin(), rank.end());
  }
  for (const std::string& file : found.files) {
    if (found.files.size() > 1) found.text += fmt::format("\n\n# {}\n\n", file);
    found.text += around.text_of(file);
  }
  if (!found.files.empty()) return found;

  found.perhaps = those(around.all(), [&](const std::string& file) {
    const bool is_document =
        has_extension(file, {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".md", ".txt"});
    const std::string stem = original_stem(file);
    const bool has_another_use = stem == "readme" || stem == "cmakelists" ||
                                 stem == "compile_flags" || mentions(stem, "answers");
    return std::ranges::count(blank, file) == 0 &&
           ((is_document && !has_another_use) || around.is_named_like(file, item.file));
  });
  return found;
}

}  // namespace overlab::intake
