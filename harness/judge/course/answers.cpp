#include "judge/course/answers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <set>
#include <utility>

#include "base/encoding.h"
#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"
#include "judge/course/yaml.h"

namespace overlab {
namespace {

using yaml::Node;

std::string answer_text(const Node& node) {
  if (node.is_map()) return answer_text(node["answer"]);
  return join(node.items(), ", ", &Node::text);
}

void keep(Answers& answers, std::string_view id, std::string_view answer) {
  if (!trim(answer).empty()) answers[to_lower(trim(id))] = trim(answer).substr(0, 200);
}

/// In a file that is not UTF-8, what a student adds beyond ASCII is a pasted space or an East Asian
/// keyboard's punctuation. On a line with no colon, the first of it is that colon.
std::string without_unread(std::string_view text) {
  std::string plain;
  for (const std::string& line : split(text, '\n')) {
    bool has_colon = line.find_first_of(":=") != line.npos;
    each_character(line, [&](Character c) {
      if (unread_byte(c)) {
        plain += std::exchange(has_colon, true) ? " " : ": ";
      } else {
        plain += c.bytes;
      }
    });
    plain += '\n';
  }
  plain.pop_back();
  return plain;
}

/// For a file that is not YAML: `id:19`, a tab, a stray quote.
Answers read_by_line(std::string_view text) {
  Answers answers;
  for (std::string line : split(text, '\n')) {
    line = line.substr(0, line.find('#'));
    std::erase_if(line, [](char c) { return c == '"' || c == '\''; });
    const std::size_t colon = line.find_first_of(":=");
    if (colon != std::string::npos) keep(answers, line.substr(0, colon), line.substr(colon + 1));
  }
  return answers;
}

/// A number, perhaps with the question's unit after it. Another unit is another answer.
std::optional<double> number_in(std::string_view given, const std::string& unit) {
  std::string text = to_lower(trim(given));
  const std::size_t comma = text.find(',');
  if (comma != std::string::npos) {
    const std::size_t digits =
        std::min(text.find_first_not_of("0123456789", comma + 1), text.size()) - comma - 1;
    const bool thousands = digits == 3 && !text.starts_with("0,");
    if (thousands) {
      std::erase(text, ',');
    } else {
      text[comma] = '.';
    }
  }
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  const std::string_view rest = trim(stop);
  const bool one_word = std::ranges::all_of(rest, [](char c) { return c >= 'a' && c <= 'z'; });
  if (rest.empty() || (unit.empty() ? one_word : rest == to_lower(unit))) return value;
  return std::nullopt;
}

/// The choices that an answer picks; none if it says anything else.
std::set<std::size_t> choices_in(std::string_view given, const Question& question) {
  std::string text = to_lower(trim(given));
  for (std::size_t i = 0; i < question.choices.size(); ++i) {
    const std::string choice = to_lower(question.choices[i]);
    if (text.size() > 1 &&
        (text == choice || text == fmt::format("{:c}) {}", char('a' + i), choice))) {
      return {i};
    }
  }
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::ispunct(c) != 0; }, ' ');
  std::set<std::size_t> picked;
  for (const std::string& word : split(text, ' ')) {
    if (word == "and") continue;
    for (const char letter : word) {
      const auto index = static_cast<std::size_t>(letter - 'a');
      if (index >= question.choices.size()) return {};
      picked.insert(index);
    }
  }
  return picked;
}

std::string as_comment(const std::string& text, std::string_view first, std::string_view later) {
  std::string comment;
  std::string line(first);
  for (const std::string& paragraph : split(text, '\n')) {
    for (const std::string& word : split(paragraph, ' ')) {
      if (line.size() + word.size() >= 79 && line.size() > later.size()) {
        comment += std::exchange(line, later) + '\n';
      }
      line += ' ' + word;
    }
    comment += std::exchange(line, later) + '\n';
  }
  return comment;
}

/// answers.yaml, or else the folder's only text file with nearly that name; empty if neither.
fs::path answers_in(const fs::path& folder) {
  std::vector<fs::path> alike;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    // A link in a submission could point at the key.
    if (!fs::is_regular_file(entry.symlink_status(ignored))) continue;
    const std::string name = to_lower(entry.path().filename().string());
    if (entry.path().filename() == answers_file) return entry;
    const bool is_text =
        name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".txt");
    if (is_text && mentions(name.substr(0, name.find('.')), "answers")) alike.push_back(entry);
  }
  return alike.size() == 1 ? alike[0] : fs::path();
}

}  // namespace

Answers parse_answers(std::string_view bytes) {
  const std::string text = narrow(without_unread(decode_text(bytes)));
  try {
    Answers answers;
    const Node root = Node::parse(text, "");
    for (const Node& member : root.members()) {
      // A line with no space after its colon runs on into the next key.
      if (member.key().find(':') != std::string::npos) return read_by_line(text);
      const std::string answer = answer_text(member);
      if (contains(answer, ":")) return read_by_line(text);
      keep(answers, member.key(), answer);
    }
    return answers;
  } catch (const InputError&) {
    return read_by_line(text);
  }
}

std::optional<Answers> answers_beside(const fs::path& solution) {
  const fs::path file = answers_in(fs::absolute(solution).parent_path());
  if (file.empty()) return std::nullopt;
  return parse_answers(yaml::read_text(file));
}

AnswerKey parse_answer_key(std::string_view text, const std::string& origin, const Rubric& rubric) {
  const Node root = Node::parse(text, origin);
  for (const Node& member : root.members()) {
    if (std::ranges::count(rubric.questions, member.key(), &Question::id) == 0) {
      member.fail("is not one of the rubric's questions");
    }
  }
  AnswerKey key;
  for (const Question& question : rubric.questions) {
    const Node node = root.required(question.id);
    node.only({"answer", "tolerance", "why"});
    const Node answer = node.required("answer");
    KeyEntry& entry = key[question.id];
    entry.answer = answer_text(answer);
    entry.tolerance = node["tolerance"] ? node["tolerance"].non_negative() : 0;
    entry.why = node["why"].text_or("");
    if (question.choices.empty()) {
      entry.answer = fmt::format("{}", answer.number());
    } else if (choices_in(entry.answer, question).empty()) {
      answer.fail(
          fmt::format("must be letters from a to {:c}", char('a' + question.choices.size() - 1)));
    }
  }
  return key;
}

bool is_right(const Question& question, const KeyEntry& key, std::string_view given) {
  if (!question.choices.empty())
    return choices_in(given, question) == choices_in(key.answer, question);
  const std::optional<double> value = number_in(given, question.unit);
  const std::optional<double> right = number_in(key.answer, question.unit);
  return value && right && std::abs(*value - *right) <= key.tolerance + 1e-9;
}

std::string blank_answers(const Rubric& rubric) {
  std::string text = "# Write each answer after its colon. `overlab check` reads this file.\n";
  for (const Question& question : rubric.questions) {
    text += '\n' + as_comment(question.text, "#", "#");
    char letter = 'a';
    for (const std::string& choice : question.choices) {
      text += as_comment(choice, fmt::format("#   {})", letter++), "#     ");
    }
    std::string form = question.choices.empty() ? "A number" : "By letter";
    if (!question.unit.empty()) form += ", in " + question.unit;
    if (question.points > 0)
      form += fmt::format("; worth {:g} of {:g} points", question.points, rubric.points);
    text += fmt::format("# {}.\n{}: \n", form, question.id);
  }
  return text;
}

}  // namespace overlab
