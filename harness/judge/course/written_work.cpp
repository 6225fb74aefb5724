#include "judge/course/written_work.h"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "base/encoding.h"
#include "base/spelling.h"

namespace overlab {
namespace {

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream in{std::string(text)};
  return {std::istream_iterator<std::string>(in), {}};
}

/// The one question that a key which is not an id could mean; else empty.
std::string meant_by(const std::string& key, const Rubric& rubric) {
  const auto is_meant = [&](const Question& question) { return is_slip_for(key, question.id); };
  if (std::ranges::count_if(rubric.questions, is_meant) != 1) return "";
  return std::ranges::find_if(rubric.questions, is_meant)->id;
}

}  // namespace

MatchedAnswers match_answers(const Answers& given, const Rubric& rubric) {
  MatchedAnswers matched;
  std::map<std::string, std::vector<std::string>> slips;  // by the id that they mean
  for (const auto& [key, answer] : given) {
    if (std::ranges::count(rubric.questions, key, &Question::id) > 0) {
      matched.answers[key] = answer;
    } else {
      slips[meant_by(key, rubric)].push_back(key);
    }
  }
  for (const auto& [id, keys] : slips) {
    if (id.empty() || keys.size() > 1 || matched.answers.contains(id)) {
      matched.strays.insert(matched.strays.end(), keys.begin(), keys.end());
    } else {
      matched.answers[id] = given.at(keys[0]);
      matched.respelled[keys[0]] = id;
    }
  }
  return matched;
}

std::optional<Answers> answers_for(const Lab& lab, const fs::path& solution) {
  const std::optional<Answers> given = answers_beside(solution);
  if (!given) return std::nullopt;
  return match_answers(*given, lab.rubric).answers;
}

bool is_written(std::string_view text, std::string_view form) {
  const std::vector<std::string> prompts = words_of(form);
  auto next = prompts.begin();
  for (const std::string& word : words_of(text)) {
    next = std::find(next, prompts.end(), word);
    if (next == prompts.end()) return true;
    ++next;
  }
  return false;
}

bool is_written(std::string_view text, const Lab& lab, const ManualItem& item) {
  const fs::path form = lab.dir / item.file;
  return is_written(text, fs::is_regular_file(form) ? decode_text(read_file(form)) : "");
}

}  // namespace overlab
