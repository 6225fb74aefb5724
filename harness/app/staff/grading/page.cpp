#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "app/staff/grading/alike.h"
#include "app/staff/grading/journal.h"
#include "app/staff/grading/outputs.h"
#include "base/controls.h"
#include "base/text.h"
#include "report/markup.h"

namespace overlab::grading {
namespace {

using report::Markup;

constexpr const char* style = R"(
:root { color-scheme: light dark; --bar: #3b7dd8; --line: #8884; --faint: #777; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: 0; } h2 { margin-top: 2rem; font-size: 1.15rem; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; }
th, td { border-bottom: 1px solid var(--line); } td:last-child { overflow-wrap: anywhere; }
code { white-space: nowrap; } small { color: var(--faint); }
.spread { display: flex; gap: 4px; align-items: end; height: 10rem; text-align: center; }
.spread div { flex: 1; } .spread i { display: block; background: var(--bar); min-height: 1px; }
)";

constexpr std::string_view not_a_zero = "This is not a zero: the course's staff will look at it.";

Markup link(std::string_view path, const Markup& label, std::string_view anchor = "") {
  std::string address;
  for (unsigned char c : path) {
    const bool plain = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-';
    address += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  if (!anchor.empty()) address += fmt::format("#{}", anchor);
  return path.empty() ? label : Markup().add("<a href=\"{}\">{}</a>", address, label);
}

std::string document(const std::string& title, const Markup& body) {
  return Markup()
      .add(
          "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
          "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n{2}</html>\n",
          title, style, body)
      .str();
}

Markup table_row(const auto&... cells) {
  Markup row;
  row.add("\n<tr>");
  (row.add("<td>{}", cells), ...);
  return row;
}

/// Nothing if there are no rows.
Markup section(const std::string& title, const std::vector<std::string>& header,
               const Markup& rows) {
  Markup html;
  if (rows.str().empty()) return html;
  html.add("<h2>{}</h2>\n<table><tr>", title);
  for (const std::string& cell : header) html.add("<th>{}", cell);
  return html.add("{}</table>\n", rows);
}

Markup list_section(const std::string& title, const std::vector<std::string>& lines) {
  Markup rows;
  for (const std::string& line : lines) rows.add("{}", table_row(line));
  return section(title, {}, rows);
}

Markup name_of(const Person& person) {
  if (person.name.empty()) return Markup().add("<bdi>{}</bdi>", person.id);
  return Markup().add("<bdi>{}</bdi> <small>{}</small>", person.name, person.id);
}

/// Each starts with a space.
Markup writeup_links(const Row& row) {
  Markup html;
  for (const Link& writeup : row.writeups)
    html.add(" {}", link(writeup.path, Markup().add("{}", writeup.label), writeup.anchor));
  return html;
}

std::string grade_of(const Row& row) {
  return row.judged() ? row.grade() + '/' + sheet::format_number(row.max_score) : row.grade();
}

Markup overview(const Plan& plan, const ClassMarks& marks) {
  std::map<Standing, int> counts;
  std::set<std::string> ways;
  each_row(plan, marks, [&](const Person&, const Lab&, const Row& row) {
    ++counts[row.standing];
    if (!row.backend.empty())
      ways.insert(row.backend == "gpu" ? "measured on a GPU" : "predicted by the simulator");
  });
  std::vector<std::string> parts;
  for (const auto& [standing, count] : counts)
    parts.push_back(fmt::format("{} {}", count, to_string(standing)));
  const std::string times =
      ways.empty() ? "" : fmt::format(" Times are {}.", join({ways.begin(), ways.end()}, " or "));
  return Markup().add(
      "<p>{0}: {1}.{2} <a href=\"{3}\">{3}</a> says what became of each file.</p>\n",
      count_of(marks.size(), "student"), join(parts, ", "), times, file::files);
}

Markup needs_a_look(const Plan& plan, const ClassMarks& marks) {
  Markup urgent;
  Markup rest;
  for (const Person& person : plan.people) {
    if (!person.doubt.empty()) urgent.add("{}", table_row(name_of(person), "", "", person.doubt));
    if (!person.caution.empty()) rest.add("{}", table_row(name_of(person), "", "", person.caution));
  }
  each_row(plan, marks, [&](const Person& person, const Lab& lab, const Row& row) {
    if (!row.needs_a_look) return;
    std::vector<std::string> why = row.notes;
    for (Code code : row.errors) why.emplace_back(to_string(code));
    (row.judged() ? rest : urgent)
        .add("{}", table_row(link(row.report, name_of(person)), lab.name, grade_of(row),
                             join(why, "; ")));
  });
  for (const intake::FileNote& stray : plan.download.strays) {
    if (stray.may_be_work) rest.add("{}", table_row(stray.path, "", "", stray.note));
  }
  return section("Needs a look", {"Student", "Lab", "Grade", "Why"}, urgent.add("{}", rest));
}

Markup waiting(const Plan& plan, const ClassMarks& marks) {
  Markup rows;
  each_row(plan, marks, [&](const Person& person, const Lab& lab, const Row& row) {
    for (const Waiting& item : row.waiting) {
      const std::string line =
          sheet::csv_line({person.called(), lab.name, item.item, "POINTS", "COMMENT"});
      rows.add("{}", table_row(link(row.report, name_of(person)), item.handed_in,
                               writeup_links(row), sheet::format_number(item.points),
                               Markup().add("<code>{}</code>", trim(line))));
    }
  });
  return section("Waiting for your score",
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
    html.add("<div>{}<i style=\"height:{:.2f}rem\"></i><small>{}</small></div>",
             bins[bin] > 0 ? std::to_string(bins[bin]) : "",
             7.0 * bins[bin] / std::ranges::max(bins),
             bin == 10 ? "100%" : fmt::format("{}–{}", 10 * bin, 10 * bin + 9));
  }
  return html.add("</div>\n");
}

Markup commonest_findings(const Plan& plan, const ClassMarks& marks, std::size_t lab) {
  std::map<Code, std::pair<std::size_t, Markup>> makers;
  for (std::size_t p = 0; p < marks.size(); ++p) {
    const Row& row = marks[p].rows[lab];
    for (Code code : row.errors) {
      auto& [count, names] = makers[code];
      names.add("{}{}", count++ > 0 ? "; " : "", link(row.report, name_of(plan.people[p])));
    }
  }
  std::multimap<std::size_t, Markup, std::greater<>> commonest;
  for (const auto& [code, made] : makers) {
    constexpr std::size_t few = 8;
    const auto& [count, names] = made;
    const Markup who =
        count <= few ? names : Markup().add("<details><summary>show</summary>{}</details>", names);
    commonest.emplace(count,
                      table_row(Markup().add("<code>{}</code>", to_string(code)), count, who));
  }
  Markup rows;
  for (const auto& [count, row] : commonest) rows.add("{}", row);
  return section(plan.labs[lab].name + ": commonest findings", {"Finding", "Students", "Who"},
                 rows);
}

Markup everyone(const Plan& plan, const ClassMarks& marks) {
  std::vector<std::string> header{"Student"};
  for (const Lab& lab : plan.labs) header.push_back(lab.name);
  header.insert(header.end(), {"Total", "Notes"});
  Markup rows;
  for (std::size_t p = 0; p < marks.size(); ++p) {
    rows.add("{}", table_row(name_of(plan.people[p])));
    std::vector<std::string> notes;
    if (is_late(plan.people[p])) notes.emplace_back("late");
    for (const Row& row : marks[p].rows) {
      rows.add("<td>{}{}", link(row.report, Markup().add("{}", grade_of(row))), writeup_links(row));
      if (!row.needs_a_look) notes.insert(notes.end(), row.notes.begin(), row.notes.end());
    }
    const std::optional<double> share = total_share(plan, marks[p]);
    rows.add("<td>{}<td>{}", share ? sheet::format_number(100 * *share) + '%' : "",
             join(notes, "; "));
  }
  return section("Everyone", header, rows);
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
           list_section("Identical submissions", identical_submissions(plan, marks)),
           list_section("Left as the gradebook has it", news.kept),
           list_section("The upload changes", news.replaced), everyone(plan, marks));
  return document(plan.assignment.title, html);
}

std::string notice_page(const Person& person, const Lab& lab, const Row& row) {
  Markup body;
  const Markup author = person.group.empty() ? name_of(person) : Markup().add("{}", person.group);
  body.add("<p>{}</p>\n<p>{}</p>\n", author, join(row.notes, "; "));
  if (row.standing == Standing::unjudged) body.add("<p>{}</p>\n", not_a_zero);
  return document(fmt::format("{}: {}", lab.name, grade_of(row)), body);
}

std::string notice_text(const Lab& lab, const Row& row) {
  std::string text = fmt::format("{}: {}\n\n{}\n", lab.name, grade_of(row),
                                 without_controls(join(row.notes, "; ")));
  if (row.standing == Standing::unjudged) text += fmt::format("{}\n", not_a_zero);
  return text;
}

}  // namespace overlab::grading
