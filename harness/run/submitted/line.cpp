#include "run/submitted/line.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace overlab::submitted {

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  for (const char letter : text) {
    if (quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw InputError("a quote is not closed in `{}`", text);
  return words;
}

Line parse_line(std::string_view text) {
  const std::vector<std::string> words = split_words(text);
  const auto dashes = std::ranges::find(words, "--");
  Line line;
  if (dashes != words.end()) line.arguments.emplace(dashes + 1, words.end());
  for (auto word = words.begin(); word != dashes; ++word) {
    if (contains(*word, "{")) throw InputError("{} is an argument, so it goes after --", *word);
    if (!word->starts_with('-')) {
      line.paths.push_back(replace_all(*word, "\\", "/"));
      continue;
    }
    const std::size_t equals = word->find('=');
    const std::string option = word->substr(0, equals);
    if (option != "--target" && option != "--nvcc") {
      throw InputError("{} is neither --target nor --nvcc; the program's own arguments go after --",
                       option);
    }
    if (equals == word->npos && word + 1 == dashes) throw InputError("{} needs a value", option);
    const std::string value = equals == word->npos ? *++word : word->substr(equals + 1);
    if (option == "--target") {
      line.target = value;
    } else {
      line.flags = split_words(value);
    }
  }
  return line;
}

std::string spelled(const Line& line) {
  const auto quoted = [](const std::string& word) {
    const bool is_plain = !word.empty() && word.find_first_of(" \t\n\"'") == word.npos;
    return is_plain ? word : "'" + replace_all(word, "'", "'\"'\"'") + "'";
  };
  std::vector<std::string> words = line.paths;
  if (!line.target.empty()) words.insert(words.end(), {"--target", line.target});
  if (!line.flags.empty()) words.insert(words.end(), {"--nvcc", join(line.flags, " ", quoted)});
  if (line.arguments) {
    words.emplace_back("--");
    words.insert(words.end(), line.arguments->begin(), line.arguments->end());
  }
  return join(words, " ", quoted);
}

std::optional<WrittenLine> line_in(std::string_view file) {
  if (!contains(file, line_mark)) return std::nullopt;
  int number = 0;
  for (const std::string& whole : split(file, '\n')) {
    ++number;
    // Pasting leaves no-break spaces in comments, and a word processor joins the two dashes.
    const std::string text = replace_all(replace_all(whole, "\u00a0", " "), " \u2014 ", " -- ");
    const std::size_t at = text.find(line_mark);
    if (at == text.npos || text.find_first_not_of(" \t/*#") != at) continue;
    std::string_view rest = trim(std::string_view(text).substr(at + line_mark.size()));
    if (rest.ends_with("*/")) rest.remove_suffix(2);
    return WrittenLine{std::string(trim(rest)), number};
  }
  return std::nullopt;
}

}  // namespace overlab::submitted
