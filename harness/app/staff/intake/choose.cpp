#include "app/staff/intake/choose.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "app/staff/intake/choose_program.h"
#include "app/staff/intake/rules.h"
#include "base/controls.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/lists.h"
#include "base/text.h"
#include "run/compile/pasted.h"
#include "run/compile/sources.h"

namespace overlab::intake {
namespace {

struct Candidate {
  std::string file;
  std::string digest;
  std::string lab;             ///< empty if nothing says
  bool has_functions = false;  ///< else it is a helper or a scratch file, unless it is all there is
  bool untouched = false;      ///< a starter as it was handed out
  bool misnamed = false;       ///< not a .cu file, or only a notebook's cell
  bool only_marked = false;    ///< nothing but its marker says the lab, and markers get copied
  bool other_labs_folder = false;
  std::string sender;  ///< as Uploaded::sender
};

using Candidates = std::vector<Candidate>;

std::string without_spaces(std::string text) {
  // What is not ASCII goes too, as pasting leaves its spaces in comments.
  std::erase_if(text, [](unsigned char c) { return c <= ' ' || c >= 0x80; });
  return text;
}

/// Whether text without spaces has `setup(Job...){` or `run(const Job...){`.
bool defines_a_lab_function(const std::string& text) {
  for (std::string_view head :
       {"voidsetup(Job", "voidrun(constJob", "voidrun(Job", "voidteardown(Job"}) {
    for (std::size_t at = text.find(head); at != text.npos; at = text.find(head, at + 1)) {
      const std::size_t end = text.find_first_of("{;", at);
      if (end != text.npos && text[end] == '{') return true;
    }
  }
  return false;
}

/// The one lab being graded that the file's name mentions: ada_pinned_memory.cu.
std::string lab_in_name(const std::string& file, const std::vector<Lab>& labs) {
  std::string stem = to_lower(stem_of(file));
  std::ranges::replace_if(
      stem, [](char c) { return c == '_' || c == ' '; }, '-');
  const auto mentioned = [&](const Lab& lab) { return contains(stem, lab.name); };
  return std::ranges::count_if(labs, mentioned) == 1 ? std::ranges::find_if(labs, mentioned)->name
                                                     : "";
}

Candidates candidates_in(const Unpacked& work, const Course& course, const std::vector<Lab>& labs) {
  std::vector<std::string> starters;
  for (const Lab& lab : labs)
    starters.push_back(without_spaces(decode_text(read_file(lab.starter()))));

  Candidates all;
  std::map<std::string, int> copies;
  for (const std::string& file : work.files) {
    const std::string extension = extension_of(file);
    const bool is_cuda = extension == ".cu";
    const bool may_be_cuda = extension == ".cpp" || extension == ".cc" || extension == ".cxx" ||
                             extension == ".c" || extension == ".txt" || extension == ".cuda" ||
                             extension.empty();
    if ((!is_cuda && !may_be_cuda) || is_a_reference(course, file)) continue;
    const std::string text = compile::mend_pasted(decode_text(read_file(work.root / file))).text;
    const std::string dense = without_spaces(text);
    Candidate candidate{
        .file = file,
        .digest = sha256(text),
        .has_functions = defines_a_lab_function(dense),
        .untouched = std::ranges::count(starters, dense) > 0,
        .misnamed = !is_cuda || folder_around(file) != fs::path(file).parent_path()};
    const LabName* folders = course.lab_of_folder(fs::path(file).parent_path());
    if (folders == nullptr) candidate.lab = lab_in_name(file, labs);
    candidate.only_marked = folders == nullptr && candidate.lab.empty();
    const LabName* inferred = course.infer("/" + file, text);
    if (candidate.lab.empty() && inferred != nullptr) candidate.lab = inferred->name;
    candidate.other_labs_folder = folders != nullptr && marked_lab(text) != labs[0].name;
    if (!is_cuda && !candidate.has_functions) continue;
    if (work.uploads.contains(file)) candidate.sender = work.uploads.at(file).sender;
    ++copies[candidate.digest];
    all.push_back(candidate);
  }
  // Equal files are different solutions if the headers beside them differ.
  for (Candidate& candidate : all) {
    if (copies[candidate.digest] > 1)
      candidate.digest =
          compile::read_sources(work.root / candidate.file, labs[0].dir, work.root).digest();
  }
  // The shallowest of equal files stands for them.
  std::ranges::stable_sort(all, {},
                           [](const Candidate& c) { return std::ranges::count(c.file, '/'); });
  return all;
}

/// Whether a course system's download lies among the files, as in a zip of that download.
bool holds_a_class(const Unpacked& work) {
  std::map<std::string, std::set<std::string>> folders;
  for (const std::string& file : work.files) {
    if (extension_of(file) != ".cu") continue;
    for (fs::path path = file; !path.empty(); path = path.parent_path())
      folders[path.parent_path()].insert(path.filename());
  }
  return std::ranges::any_of(folders, [](const auto& folder) {
    std::vector<TopName> names;
    for (const std::string& name : folder.second) names.push_back({name});
    return names_several_students(read_labels(names, {}));
  });
}

bool named_as_solution(const Candidate& candidate) {
  return to_lower(stem_of(candidate.file)).find("solution") != std::string::npos;
}

Candidates narrowed(Candidates pool) {
  prefer(pool,
         [](const Candidate& c) { return c.has_functions || original_stem(c.file) == "solution"; });
  prefer(pool, [](const Candidate& c) { return !c.untouched; });
  if (std::ranges::any_of(pool, [](const Candidate& c) { return c.has_functions && !c.misnamed; }))
    std::erase_if(pool, [](const Candidate& c) { return c.misnamed; });
  return pool;
}

Candidates distinct(const Candidates& pool) {
  std::set<std::string> seen;
  return those(pool, [&](const Candidate& c) { return seen.insert(c.digest).second; });
}

/// Without those that were handed in again.
Candidates newest(const Candidates& pool, const Unpacked& work) {
  return distinct(those(pool, [&](const Candidate& older) {
    return std::ranges::none_of(
        pool, [&](const Candidate& newer) { return work.replaces(newer.file, older.file); });
  }));
}

std::string listed(const Candidates& pool) {
  constexpr std::size_t most = 4;
  const std::string names =
      join(std::span(pool).first(std::min(most, pool.size())), ", ", &Candidate::file);
  return pool.size() > most ? fmt::format("{}, {} more", names, pool.size() - most) : names;
}

Choice one_of(const Candidates& pool) {
  if (pool.size() == 1) return {Choice::Kind::found, pool[0].file};
  // solution.cu is the name that the lab asks for. It settles nothing against solution (1).cu,
  // or against a partner's work.
  const bool one_sender =
      std::ranges::count(pool, pool[0].sender, &Candidate::sender) == std::ssize(pool);
  const Candidates named = those(pool, named_as_solution);
  if (one_sender && named.size() == 1 && to_lower(stem_of(named[0].file)) == "solution") {
    const Candidates others = those(pool, [](const Candidate& c) { return !named_as_solution(c); });
    return {Choice::Kind::found, named[0].file,
            fmt::format("graded {}, not {}", named[0].file, listed(others))};
  }
  return {Choice::Kind::unclear, pool[0].file,
          "more than one file could be the solution: " + listed(pool)};
}

Choice newest_of(const Candidates& pool, const Unpacked& work) {
  const Candidates latest = newest(pool, work);
  Choice choice = one_of(latest);
  const Candidates earlier =
      those(distinct(pool), [&](const Candidate& c) { return c.digest != latest[0].digest; });
  if (latest.size() == 1 && !earlier.empty())
    choice.note = fmt::format("graded {}, which is newer than {}", choice.file, listed(earlier));
  return choice;
}

/// The TA's choice stands, but is noted if a copy with a higher number lies beside it.
Choice chosen_by_name(const Unpacked& work, const std::string& file) {
  const auto later = std::ranges::find_if(work.files, [&](const std::string& other) {
    return fs::path(other).parent_path() == fs::path(file).parent_path() &&
           is_later_copy(other, file);
  });
  if (later == work.files.end()) return {Choice::Kind::found, file};
  return {Choice::Kind::found, file,
          fmt::format("graded {}, as overrides.csv says, but {} may be newer", file, *later)};
}

Choice named_file(const Unpacked& work, const std::string& name) {
  if (std::ranges::count(work.files, name) > 0) return chosen_by_name(work, name);
  const std::vector<std::string> matches = those(work.files, [&](const std::string& file) {
    return ('/' + without_controls(file)).ends_with('/' + name);
  });
  if (matches.size() == 1) return chosen_by_name(work, matches[0]);
  const auto is_resubmitted = [&](const std::string& file) { return is_later_copy(file, name); };
  if (matches.empty() && std::ranges::count_if(work.files, is_resubmitted) == 1) {
    const std::string& file = *std::ranges::find_if(work.files, is_resubmitted);
    return {
        Choice::Kind::found, file,
        fmt::format("graded {}, which has replaced the {} that overrides.csv names", file, name)};
  }
  return {Choice::Kind::unclear, matches.empty() ? nearest(name, work.files) : matches[0],
          fmt::format("overrides.csv names {}, but {} of this student's files {} called that", name,
                      matches.empty() ? "none" : "several", matches.empty() ? "is" : "are")};
}

Choice for_the_only_lab(const Candidates& all, const Lab& lab, const Unpacked& work) {
  const Candidates pool =
      narrowed(those(all, [&](const Candidate& c) { return c.lab == lab.name || c.lab.empty(); }));
  // Students start one lab from a copy of the last, marker and all.
  const Candidates marked = distinct(narrowed(those(all, [&](const Candidate& c) {
    return !c.lab.empty() && c.lab != lab.name && !c.other_labs_folder;
  })));
  const bool has_work =
      !pool.empty() && !pool[0].untouched && (pool[0].has_functions || marked.empty());
  if (has_work || (!pool.empty() && marked.empty())) return newest_of(pool, work);
  if (marked.empty()) return {};
  if (marked.size() > 1 || !pool.empty()) {
    return {Choice::Kind::unclear, marked[0].file,
            "the edited files are marked for other labs: " + listed(marked)};
  }
  return {Choice::Kind::found, marked[0].file,
          fmt::format("{} is marked for {}", marked[0].file, marked[0].lab)};
}

std::vector<Choice> for_several_labs(const Candidates& all, const std::vector<Lab>& labs,
                                     const Unpacked& work) {
  std::vector<Candidates> pools;
  for (const Lab& lab : labs)
    pools.push_back(narrowed(those(all, [&](const Candidate& c) { return c.lab == lab.name; })));
  const auto lacks_work = [](const Candidates& pool) { return pool.empty() || pool[0].untouched; };
  // While a lab lacks work, solution-1.cu may be for that lab and no resubmission.
  const auto newest_counts = [&](const Candidates& pool) {
    return std::ranges::none_of(pools, lacks_work) ||
           std::ranges::none_of(pool, &Candidate::only_marked);
  };

  // Work that no lab has taken. While there is any, no lab can be called missing.
  Candidates spare = those(all, [](const Candidate& c) {
    return c.lab.empty() && (c.has_functions || named_as_solution(c));
  });
  for (const Candidates& pool : pools) {
    const Candidates rivals = newest_counts(pool) ? newest(pool, work) : distinct(pool);
    if (rivals.size() > 1) spare.insert(spare.end(), rivals.begin(), rivals.end());
  }
  std::vector<Choice> choices;
  for (const Candidates& pool : pools) {
    if (lacks_work(pool) && !spare.empty()) {
      choices.push_back({Choice::Kind::unclear, spare[0].file,
                         "nothing says whether this lab's solution is among: " + listed(spare)});
    } else if (pool.empty()) {
      choices.emplace_back();
    } else {
      choices.push_back(newest_counts(pool) ? newest_of(pool, work) : one_of(distinct(pool)));
    }
  }
  return choices;
}

/// A lab with no solution is missing, unless a file that could not be read may hold one.
Choice without_a_solution(const Unpacked& work, bool has_other_work) {
  const auto unread = std::ranges::find_if(work.unread, &FileNote::may_be_work);
  if (unread != work.unread.end())
    return {Choice::Kind::unclear, "",
            fmt::format("{} may be the work, but {}", unread->path, unread->note)};
  return {.note = has_other_work ? "handed in nothing for this lab" : "handed in no CUDA source"};
}

/// By lab name. One program is nobody's work for two labs, unless the TA says so.
std::map<std::string, Choice> choose_programs(const Unpacked& work, const Course& course,
                                              const std::vector<Lab>& labs,
                                              const std::map<std::string, std::string>& named,
                                              const std::map<std::string, ProgramLines>& lines) {
  std::map<std::string, Choice> choices;
  std::map<std::string, int> takers;
  for (const Lab& lab : labs) {
    if (!lab.rubric.program) continue;
    const Choice asked = named.contains(lab.name) ? named_file(work, named.at(lab.name)) : Choice();
    Choice& choice = choices[lab.name] = asked;
    if (asked.kind == Choice::Kind::unclear) continue;
    choice = choose_program(work, course, lab, labs.size() == 1, asked.file,
                            lines.contains(lab.name) ? lines.at(lab.name) : ProgramLines());
    if (choice.note.empty()) choice.note = asked.note;
    if (choice.kind == Choice::Kind::found) ++takers[choice.file];
  }
  for (auto& [lab, choice] : choices) {
    const bool was_asked =
        named.contains(lab) || (lines.contains(lab) && !lines.at(lab).own.empty());
    if (choice.kind == Choice::Kind::found && takers[choice.file] > 1 && !was_asked)
      choice = {Choice::Kind::unclear, choice.file,
                "nothing says which lab is meant by " + choice.file};
  }
  return choices;
}

}  // namespace

std::vector<Choice> choose_solutions(const Unpacked& work, const Course& course,
                                     const std::vector<Lab>& labs,
                                     const std::map<std::string, std::string>& named,
                                     const std::map<std::string, ProgramLines>& lines) {
  if (!work.refusal.empty()) {
    return std::vector(labs.size(), Choice{Choice::Kind::unclear, "", "refused: " + work.refusal});
  }
  std::map<std::string, Choice> by_lab = choose_programs(work, course, labs, named, lines);
  const std::vector<Lab> driven = those(labs, [](const Lab& lab) { return !lab.rubric.program; });
  Candidates all = driven.empty() ? Candidates() : candidates_in(work, course, labs);
  std::string some_file = all.empty() ? "" : all[0].file;
  const auto take = [&](const std::string& file) {
    std::erase_if(all, [&](const Candidate& candidate) { return candidate.file == file; });
  };
  for (const auto& [lab, choice] : by_lab) {
    take(choice.file);
    if (some_file.empty()) some_file = choice.file;
  }
  for (const auto& [lab, name] : named) take(named_file(work, name).file);
  if (labs.size() == 1 && driven.size() == 1) {
    by_lab[labs[0].name] = for_the_only_lab(all, labs[0], work);
  } else {
    const std::vector<Choice> more = for_several_labs(all, driven, work);
    for (std::size_t i = 0; i < driven.size(); ++i) by_lab[driven[i].name] = more[i];
  }

  const bool is_a_class = !some_file.empty() && holds_a_class(work);
  std::vector<Choice> choices;
  for (const Lab& lab : labs) {
    Choice& choice = choices.emplace_back(by_lab.at(lab.name));
    if (named.contains(lab.name)) {
      if (!lab.rubric.program) choice = named_file(work, named.at(lab.name));
    } else if (is_a_class) {
      choice = {Choice::Kind::unclear, some_file,
                "this holds several students' work; if it is a download, unpack it or give it to "
                "`grade` itself"};
    }
    if (choice.kind == Choice::Kind::missing)
      choice = without_a_solution(work, !some_file.empty() || !named.empty());
  }
  return choices;
}

bool is_for_a_driver(const std::string& source) {
  return defines_a_lab_function(without_spaces(source));
}

bool is_a_reference(const Course& course, const std::string& file) {
  const std::vector<std::string> parts = split(file, '/');
  return std::ranges::adjacent_find(parts, [&](const std::string& a, const std::string& b) {
           return a == "reference" && course.lab_of_folder(b) != nullptr;
         }) != parts.end();
}

}  // namespace overlab::intake
