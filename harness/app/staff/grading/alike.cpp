#include "app/staff/grading/alike.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "app/staff/intake/rules.h"
#include "base/digest.h"
#include "base/text.h"
#include "run/compile/sources.h"
#include "run/submitted/submitted.h"

namespace overlab::grading {
namespace {

/// The student's own sources and headers, the main one first.
std::vector<std::string> texts_of(const Lab& lab, const fs::path& solution, const fs::path& root) {
  std::vector<std::string> texts;
  if (!lab.rubric.program) {
    for (const compile::SourceFile& file : compile::read_sources(solution, lab.dir, root).files)
      texts.push_back(file.text);
    return texts;
  }
  const submitted::Found found = submitted::find(lab, {.solution = solution, .root = root});
  for (const auto& [name, text] : found.sources)
    texts.insert(name == found.name ? texts.begin() : texts.end(), text);
  return texts;
}

/// Equal for equal sources. A program's record has the names of its files and its recipe too.
std::string likeness_of(const Lab& lab, const KeptSources& kept) {
  if (!lab.rubric.program) return kept.digest;
  if (!is_file(kept.folder / kept.solution)) return "";
  std::vector<std::string> texts = texts_of(lab, kept.folder / kept.solution, kept.folder);
  std::ranges::sort(texts);
  Digest digest;
  for (const std::string& text : texts) digest.add(text);
  return digest.str();
}

std::string likeness_of_starter(const Lab& lab) {
  return likeness_of(lab, {compile::read_sources(lab.starter(), lab.dir, lab.dir).digest(), lab.dir,
                           lab.starter().filename()});
}

std::string author_of(const Person& person) {
  return person.group.empty() ? name_and_id(person.name, person.id) : person.group;
}

/// Each ends the sentence "9 of 12 submissions ...".
std::vector<std::string> ways_it_fails(const Row& row) {
  if (row.put_off) return {};
  if (row.standing == Standing::unjudged) return {"are unjudged"};
  if (row.standing == Standing::missing) return {"have no solution"};
  std::vector<std::string> ways;
  for (const Code code : row.errors) {
    ways.push_back(code == Code::compile_error ? "do not compile"
                                               : fmt::format("fail with {}", to_string(code)));
  }
  return ways;
}

/// MOSS ends a file's name at a space, and these are given to it by a shell.
std::string folder_to_compare(const std::string& id) {
  const std::string name = intake::file_name_for(id);
  std::string plain = name;
  const auto is_odd = [](unsigned char c) {
    return c < 0x80 && std::isalnum(c) == 0 &&
           !contains("._-+@", std::string(1, static_cast<char>(c)));
  };
  std::ranges::replace_if(plain, is_odd, '_');
  return plain == name ? name : plain + '-' + sha256(id).substr(0, 8);
}

void write_flat(const fs::path& folder, const std::vector<std::string>& texts) {
  for (std::size_t i = 0; i < texts.size(); ++i)
    write_file(folder / (i == 0 ? "solution.cpp" : fmt::format("included-{}.h", i)), texts[i]);
}

}  // namespace

std::vector<std::string> identical_submissions(const Plan& plan, const ClassMarks& marks) {
  std::vector<std::string> lines;
  for (std::size_t l = 0; l < plan.labs.size(); ++l) {
    std::map<std::string, std::vector<std::string>> authors;  // by the digest of their sources
    for (const std::size_t p : one_for_each_submission(plan, marks, l))
      authors[likeness_of(plan.labs[l], marks[p].rows[l].sources)].push_back(
          author_of(plan.people[p]));
    authors.erase("");
    authors.erase(likeness_of_starter(plan.labs[l]));
    for (const auto& [digest, names] : authors) {
      if (names.size() > 1)
        lines.push_back(fmt::format("{}: {}", plan.labs[l].name, join(names, "; ")));
    }
  }
  std::ranges::sort(lines);
  return lines;
}

std::vector<std::string> common_failures(const Plan& plan, const ClassMarks& marks) {
  constexpr std::size_t fewest = 3;
  std::vector<std::string> sentences;
  for (std::size_t l = 0; l < plan.labs.size(); ++l) {
    const std::vector<std::size_t> people = one_for_each_submission(plan, marks, l);
    std::map<std::string, std::vector<std::size_t>> failing;
    for (const std::size_t p : people) {
      for (const std::string& way : ways_it_fails(marks[p].rows[l])) failing[way].push_back(p);
    }
    if (failing.empty()) continue;
    const auto& [way, who] =
        *std::ranges::max_element(failing, {}, [](const auto& one) { return one.second.size(); });
    if (who.size() < fewest || 2 * who.size() <= people.size()) continue;
    const Row& example = marks[who[0]].rows[l];
    sentences.push_back(fmt::format(
        "{}: {} of {} submissions {}. Before you upload, see whether the lab, the download or this "
        "machine is the cause. One is {}{}",
        plan.labs[l].name, who.size(), people.size(), way, author_of(plan.people[who[0]]),
        example.looks.empty() ? "." : ": " + example.looks[0]));
  }
  return sentences;
}

void write_sources_to_compare(const fs::path& folder, const Plan& plan, const ClassMarks& marks) {
  for (std::size_t l = 0; l < plan.labs.size(); ++l) {
    const Lab& lab = plan.labs[l];
    const fs::path students = folder / lab.name / "students";
    std::error_code ignored;
    fs::remove_all(students, ignored);
    write_flat(folder / lab.name / "starter", texts_of(lab, lab.starter(), lab.dir));
    for (const std::size_t p : one_for_each_submission(plan, marks, l)) {
      const KeptSources& kept = marks[p].rows[l].sources;
      if (!is_file(kept.folder / kept.solution)) continue;
      write_flat(students / folder_to_compare(plan.people[p].id),
                 texts_of(lab, kept.folder / kept.solution, kept.folder));
    }
  }
}

}  // namespace overlab::grading
