#include "app/staff/verify/declared.h"

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace overlab::verify {
namespace {

std::vector<std::string> lines_of(std::string_view bytes) {
  return split(decode_text(bytes), '\n');
}

Declared parse_one(std::string_view words, const std::string& origin, std::size_t index) {
  Declared declared;
  words = trim(words);
  const std::size_t space = words.find(' ');
  if (const auto severity = parse_severity(words.substr(0, space));
      severity && space != words.npos) {
    declared.severity = *severity;
    words = trim(words.substr(space));
  }
  const std::optional<Code> code = parse_code(words);
  if (!code) {
    throw InputError("{}:{}: there is no finding '{}'; did you mean '{}'?", origin, index + 1,
                     words, nearest(words, code_names()));
  }
  declared.code = *code;
  return declared;
}

bool has_code(std::string_view line) { return !trim(line.substr(0, line.find("//"))).empty(); }

}  // namespace

std::vector<Declared> declared_in_comments(std::string_view source, const std::string& origin) {
  const std::vector<std::string> lines = lines_of(source);
  std::vector<Declared> all;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    for (std::size_t at = line.find("//"); at != line.npos; at = line.find("//", at + 2)) {
      const std::string_view comment = trim(line.substr(at + 2));
      const bool anywhere = comment.starts_with("expect-anywhere:");
      if (!anywhere && !comment.starts_with("expect:")) continue;
      std::size_t meant = index;
      while (meant + 1 < lines.size() && !has_code(lines[meant])) ++meant;
      const std::string_view list = comment.substr(comment.find(':') + 1);
      for (const std::string& words : split(list.substr(0, list.find("//")), ',')) {
        all.push_back(parse_one(words, origin, index));
        if (!anywhere) all.back().lines = {static_cast<int>(meant) + 1};
      }
    }
  }
  return all;
}

std::vector<Declared> declared_for_starter(std::string_view expectations, const std::string& origin,
                                           std::string_view starter) {
  const std::vector<std::string> lines = lines_of(expectations);
  const std::vector<std::string> code = lines_of(starter);
  std::vector<Declared> all;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = trim(lines[index]);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t colon = line.find(':');
    Declared& declared = all.emplace_back(parse_one(line.substr(0, colon), origin, index));
    if (colon == line.npos) continue;
    const std::string_view text = trim(line.substr(colon + 1));
    for (std::size_t at = 0; at < code.size(); ++at) {
      if (contains(code[at], text)) declared.lines.push_back(static_cast<int>(at) + 1);
    }
    if (declared.lines.empty())
      throw InputError("{}:{}: no line of the starter has '{}'", origin, index + 1, text);
  }
  return all;
}

}  // namespace overlab::verify
