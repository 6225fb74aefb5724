#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "app/staff/grading/alike.h"
#include "app/staff/grading/journal.h"
#include "app/staff/grading/outputs.h"
#include "app/staff/grading/page_parts.h"
#include "app/student/workspace/explanations.h"
#include "base/controls.h"
#include "base/text.h"
#include "report/markup.h"

namespace overlab::grading {
namespace {

using report::Markup;

constexpr std::string_view not_a_zero = "This is not a zero: the course's staff will look at it.";

Markup name_of(const Person& person) {
  if (person.name.empty()) return Markup().add("<bdi>{}</bdi>", person.id);
  return Markup().add("<bdi>{}</bdi> <small>{}</small>", person.name, person.id);
}

/// Each starts with a space.
Markup writeup_links(const Row& row) {
  Markup html;
  for (const Link& writeup : row.writeups)
    html.add(" {}", page::link(writeup.path, Markup().add("{}", writeup.label), writeup.anchor));
  return html;
}

std::string grade_of(const Row& row) {
  return row.judged() ? row.grade() + '/' + sheet::format_number(row.max_score) : row.grade();
}

Markup overview(const Plan& plan, const ClassMarks& marks) {
  std::set<Standing> standings;
  std::set<std::string> ways;
  each_row(plan, marks, [&](const Person&, const Lab&, const Row& row) {
    standings.insert(row.standing);
    if (!row.backend.empty())
      ways.insert(row.backend == "gpu" ? "measured on a GPU" : "predicted by the simulator");
  });
  std::vector<std::string> header{"Lab"};
  for (const Standing standing : standings) header.emplace_back(to_string(standing));
  Markup rows;
  for (std::size_t lab = 0; lab < plan.labs.size(); ++lab) {
    rows.add("{}", page::table_row(plan.labs[lab].name));
    for (const Standing standing : standings) {
      rows.add("<td class=\"count\">{}", std::ranges::count(marks, standing, [&](const Marks& own) {
                 return own.rows[lab].standing;
               }));
    }
  }
  const std::string times =
      ways.empty() ? "" : fmt::format(" Times are {}.", join({ways.begin(), ways.end()}, " or "));
  return Markup().add(
      "<p>{0} and {1}.{2} <a href=\"{3}\">{3}</a> says what became of each file.</p>\n{4}",
      count_of(marks.size(), "student"), count_of(plan.labs.size(), "lab"), times, file::files,
      page::section("Students by lab", header, rows));
}

/// Leads to its row of `glossary`.
Markup code_link(Code code) {
  return Markup().add("<a href=\"#{0}\"><code>{0}</code></a>", to_string(code));
}

Markup glossary(const Plan& plan, const ClassMarks& marks) {
  std::set<Code> codes;
  each_row(plan, marks, [&](const Person&, const Lab&, const Row& row) {
    codes.insert(row.errors.begin(), row.errors.end());
  });
  Markup entries;
  for (const Code code : codes) {
    const workspace::Explanation text = workspace::explain(code);
    entries.add("<dt id=\"{0}\"><code>{0}</code>: {1}<dd>{2}\n", to_string(code), text.summary,
                text.why);
  }
  if (codes.empty()) return entries;
  return Markup().add(
      "<h2>What the findings mean</h2>\n<dl>{}</dl>\n<p><code>overlab explain CODE</code> adds a "
      "wrong and a right example.</p>\n",
      entries);
}

Markup needs_a_look(const Plan& plan, const ClassMarks& marks) {
  Markup urgent;
  Markup rest;
  for (const Person& person : plan.people) {
    if (!person.doubt.empty())
      urgent.add("{}", page::table_row(name_of(person), "", "", person.doubt));
    if (!person.caution.empty())
      rest.add("{}", page::table_row(name_of(person), "", "", person.caution));
  }
  each_row(plan, marks, [&](const Person& person, const Lab& lab, const Row& row) {
    if (!row.needs_a_look) return;
    Markup why;
    why.add("{}", join(row.notes, "; "));
    for (Code code : row.errors) why.add("{}{}", why.str().empty() ? "" : "; ", code_link(code));
    (row.judged() ? rest : urgent)
        .add("{}", page::table_row(page::link(row.report, name_of(person)), lab.name, grade_of(row),
                                   why));
  });
  for (const intake::FileNote& stray : plan.download.strays) {
    if (stray.may_be_work) rest.add("{}", page::table_row(stray.path, "", "", stray.note));
  }
  return page::section("Needs a look", {"Student", "Lab", "Grade", "Why"}, urgent.add("{}", rest));
}

Markup waiting(const Plan& plan, const ClassMarks& marks) {
  Markup rows;
  each_row(plan, marks, [&](const Person& person, const Lab& lab, const Row& row) {
    for (const Waiting& item : row.waiting) {
      const std::string line =
          sheet::csv_line({person.called(), lab.name, item.item, "POINTS", "COMMENT"});
      rows.add("{}", page::table_row(page::link(row.report, name_of(person)), item.handed_in,
                                     writeup_links(row), sheet::format_number(item.points),
                                     Markup().add("<kbd>{}</kbd>", trim(line))));
    }
  });
  return page::section("Waiting for your score",
                       {"Student", "Handed in", "Open", "Out of", "Row for overrides.csv"}, rows);
}

Markup spread(const Plan& plan, const ClassMarks& marks, std::size_t lab) {
  std::vector<double> percents;
  std::array<int, 11> bins{};
  double sum = 0;
  for (const Marks& own : marks) {
    const Row& row = own.rows[lab];
    if (!row.judged() || row.max_score <= 0) continue;
    sum += percents.emplace_back(100 * row.score / row.max_score);
    ++bins.at(static_cast<std::size_t>(percents.back() / 10 + 1e-9));
  }
  Markup html;
  if (percents.empty()) return html;
  std::ranges::sort(percents);
  const std::size_t count = percents.size();
  html.add(
      "<h2>{}: scores</h2>\n<p>{} judged; mean {:.0f}%, median {:.0f}%.</p>\n<div "
      "class=\"spread\">",
      plan.labs[lab].name, count, sum / count,
      (percents[(count - 1) / 2] + percents[count / 2]) / 2);
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    html.add("<div>{}<i style=\"height:{:.2f}rem\"></i><small>{}<span>{}</span></small></div>",
             bins[bin] > 0 ? std::to_string(bins[bin]) : "",
             7.0 * bins[bin] / std::ranges::max(bins), 10 * bin,
             bin == 10 ? "%" : fmt::format("–{}", 10 * bin + 9));
  }
  return html.add("</div>\n");
}

Markup commonest_findings(const Plan& plan, const ClassMarks& marks, std::size_t lab) {
  std::map<Code, std::pair<std::size_t, Markup>> makers;
  for (std::size_t p = 0; p < marks.size(); ++p) {
    const Row& row = marks[p].rows[lab];
    for (Code code : row.errors) {
      auto& [count, names] = makers[code];
      names.add("{}{}", count++ > 0 ? "; " : "", page::link(row.report, name_of(plan.people[p])));
    }
  }
  std::multimap<std::size_t, Markup, std::greater<>> commonest;
  for (const auto& [code, made] : makers) {
    constexpr std::size_t few = 8;
    const auto& [count, names] = made;
    const Markup who =
        count <= few ? names : Markup().add("<details><summary>show</summary>{}</details>", names);
    commonest.emplace(count,
                      page::table_row(Markup().add("{}<br><small>{}</small>", code_link(code),
                                                   workspace::explain(code).summary),
                                      count, who));
  }
  Markup rows;
  for (const auto& [count, row] : commonest) rows.add("{}", row);
  return page::section(plan.labs[lab].name + ": commonest findings", {"Finding", "Students", "Who"},
                       rows);
}

Markup everyone(const Plan& plan, const ClassMarks& marks) {
  std::vector<std::string> header{"Student"};
  for (const Lab& lab : plan.labs) header.push_back(lab.name);
  header.insert(header.end(), {"Total", "Notes"});
  Markup rows;
  for (std::size_t p = 0; p < marks.size(); ++p) {
    rows.add("{}", page::table_row(name_of(plan.people[p])));
    std::vector<std::string> notes;
    if (is_late(plan.people[p])) notes.emplace_back("late");
    for (const Row& row : marks[p].rows) {
      rows.add("<td>{}{}", page::link(row.report, Markup().add("{}", grade_of(row))),
               writeup_links(row));
      if (!row.needs_a_look) notes.insert(notes.end(), row.notes.begin(), row.notes.end());
    }
    const std::optional<double> share = total_share(plan, marks[p]);
    rows.add("<td>{}<td>{}", share ? sheet::format_number(100 * *share) + '%' : "",
             join(notes, "; "));
  }
  return page::section("Everyone", header, rows);
}

}  // namespace

std::string class_page(const Plan& plan, const ClassMarks& marks, const GradebookNews& news) {
  Markup html;
  for (const std::string& failure : common_failures(plan, marks))
    html.add("<p><strong>{}</strong></p>\n", failure);
  html.add("{}", overview(plan, marks));
  for (std::size_t lab = 0; lab < plan.labs.size(); ++lab)
    html.add("{}{}", spread(plan, marks, lab), commonest_findings(plan, marks, lab));
  html.add("{}{}{}{}{}{}", needs_a_look(plan, marks), waiting(plan, marks),
           page::list_section("Identical submissions", identical_submissions(plan, marks)),
           page::list_section("Left as the gradebook has it", news.kept),
           page::list_section("The upload changes", news.replaced), everyone(plan, marks));
  html.add("{}", glossary(plan, marks));
  return page::document(plan.assignment.title, html);
}

std::string notice_page(const Person& person, const Lab& lab, const Row& row) {
  Markup body;
  const Markup author = person.group.empty() ? name_of(person) : Markup().add("{}", person.group);
  body.add("<p>{}</p>\n<p>{}</p>\n", author, join(row.notes, "; "));
  if (row.standing == Standing::unjudged) body.add("<p>{}</p>\n", not_a_zero);
  return page::document(fmt::format("{}: {}", lab.name, grade_of(row)), body, person.author());
}

std::string notice_text(const Lab& lab, const Row& row) {
  std::string text = fmt::format("{}: {}\n\n{}\n", lab.name, grade_of(row),
                                 without_controls(join(row.notes, "; ")));
  if (row.standing == Standing::unjudged) text += fmt::format("{}\n", not_a_zero);
  return text;
}

}  // namespace overlab::grading
