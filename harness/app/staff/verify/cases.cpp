#include "app/staff/verify/cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/lists.h"
#include "base/text.h"
#include "run/project/project.h"

namespace overlab::verify {
namespace {

/// How far a figure that a rubric states for the reference may be from the true one.
constexpr double stated_figure_tolerance = 0.01;

/// A whole program may be a folder.
std::vector<fs::path> solutions_in(const Lab& lab, const char* folder) {
  return those(entries_of(lab.reference / folder), [&](const fs::path& path) {
    return path.extension() == ".cu" || (lab.rubric.program && fs::is_directory(path));
  });
}

std::vector<Declared> declared_in(const fs::path& solution) {
  if (!fs::is_directory(solution)) return declared_in_comments(read_file(solution), solution);
  std::vector<Declared> all;
  for (const fs::path& file : std::set<fs::path>(fs::recursive_directory_iterator(solution), {})) {
    if (!is_file(file) || !project::is_code_name(file)) continue;
    for (Declared& declared : declared_in_comments(read_file(file), file)) {
      declared.file = file.lexically_relative(solution.parent_path());
      all.push_back(std::move(declared));
    }
  }
  return all;
}

std::string place_of(const Finding& finding) {
  return fmt::format("{}[{}] at {}:{}", to_string(finding.severity), to_string(finding.code),
                     fs::path(finding.file).filename(), finding.line);
}

bool matches(const Declared& declared, const Finding& finding, const Result& result) {
  const bool in_its_file = declared.file.empty() ? finding.file == result.solution
                                                 : finding.file.ends_with('/' + declared.file);
  return declared.code == finding.code && declared.severity == finding.severity &&
         (declared.lines.empty() ||
          (in_its_file && std::ranges::count(declared.lines, finding.line) > 0));
}

/// What one GPU measured of a whole program costs nothing, and another may not see it.
bool depends_on_the_machine(const Finding& finding) {
  return finding.code == Code::no_overlap && finding.severity == Severity::warning;
}

std::string describe(const Declared& declared) {
  const std::string lines =
      join(declared.lines, " or ", [](int line) { return std::to_string(line); });
  return fmt::format("{}[{}]{}", to_string(declared.severity), to_string(declared.code),
                     lines.empty() ? "" : " at line " + lines);
}

/// Whether an error accounts for a criterion that was missed: the mark's note lists such codes.
/// A scale's shortfall is explained by any error that is not about the answer.
bool is_explained(const Mark& mark, const Lab& lab, const Result& result) {
  const bool has_scale =
      std::ranges::find(lab.rubric.criteria, mark.id, &Criterion::id)->scale.has_value();
  return std::ranges::any_of(result.findings, [&](const Finding& finding) {
    return finding.severity == Severity::error &&
           (contains(mark.note, to_string(finding.code)) ||
            (has_scale && !is_about_the_answer(finding.code)));
  });
}

}  // namespace

std::vector<Case> cases_of(const Lab& lab) {
  const fs::path reference = lab.solution();
  if (!fs::exists(reference))
    throw InputError("{} cannot be verified: it has no reference, {}", lab.name, reference);
  std::vector<Case> cases{{&lab, "solution", reference, true, declared_in(reference)}};
  for (const fs::path& file : solutions_in(lab, "right")) {
    cases.push_back({&lab, "right/" + file.stem().string(), file, true, declared_in(file)});
  }

  const auto add_wrong = [&](Case test, const fs::path& origin, const char* example) {
    if (test.declared.empty())
      throw InputError("{} must name the finding to expect, as in `{}`", origin, example);
    cases.push_back(std::move(test));
  };
  const fs::path expectations = lab.reference / starter_expectations;
  const std::string text = read_if_there(expectations);
  add_wrong({&lab, "starter", lab.starter(), false,
             declared_for_starter(text, expectations, read_file(lab.starter()))},
            expectations, "early-sync: cudaDeviceSynchronize();");
  for (const fs::path& file : solutions_in(lab, "wrong")) {
    add_wrong({&lab, "wrong/" + file.stem().string(), file, false, declared_in(file)}, file,
              "// expect: early-sync");
  }
  return cases;
}

std::vector<std::string> problems_with(const Case& test, const Result& result) {
  if (result.status == Status::unjudged) return {"unjudged: " + result.reason};
  std::vector<std::string> problems;
  for (const Declared& declared : test.declared) {
    const auto found = [&](const Finding& finding) { return matches(declared, finding, result); };
    if (std::ranges::none_of(result.findings, found))
      problems.push_back("no " + describe(declared));
  }
  for (const Finding& finding : result.findings) {
    const bool counts =
        finding.severity == Severity::error ||
        (test.right && finding.severity == Severity::warning && !depends_on_the_machine(finding));
    const auto covers = [&](const Declared& declared) {
      return matches(declared, finding, result);
    };
    if (counts && std::ranges::none_of(test.declared, covers)) {
      problems.push_back(fmt::format("unexpected {}: {}", place_of(finding), finding.message));
    }
  }
  for (const Mark& mark : result.criteria) {
    if (mark.outcome == Verdict::missed && !is_explained(mark, *test.lab, result)) {
      problems.push_back(fmt::format("'{}' was lost, and no finding says why", mark.id));
    }
  }
  const bool full_marks = result.status == Status::passed && result.score == result.max_score;
  if (!test.right && result.score == result.max_score) problems.emplace_back("it lost no points");
  if (test.right && !full_marks && problems.empty())
    problems.emplace_back("it is short of full marks");
  return problems;
}

std::vector<std::string> stale_figures(const Case& test, const Checked& checked) {
  if (test.solution != test.lab->solution()) return {};
  std::vector<std::string> problems;
  for (const Criterion& criterion : test.lab->rubric.criteria) {
    if (!criterion.scale || !criterion.scale->reference) continue;
    const auto fact = checked.analysis.facts.find(criterion.scale->fact);
    if (fact == checked.analysis.facts.end()) continue;
    const double stated = *criterion.scale->reference;
    const double value = fact->second.value;
    if (std::abs(value - stated) <= stated_figure_tolerance * std::abs(value)) continue;
    problems.push_back(fmt::format("'{}' says that the reference's {} is {:g}, and it is {:.3g}",
                                   criterion.id, fact->first, stated, value));
  }
  return problems;
}

std::string verdict_text(const Result& result) {
  std::multiset<std::string> places;
  for (const Finding& finding : result.findings) {
    if (finding.severity != Severity::note && !depends_on_the_machine(finding))
      places.insert(place_of(finding));
  }
  std::string text =
      fmt::format("{} {:g}/{:g}\n", to_string(result.status), result.score, result.max_score);
  for (const std::string& place : places) text += place + '\n';
  return text;
}

}  // namespace overlab::verify
