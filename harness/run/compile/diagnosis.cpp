#include "run/compile/diagnosis.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "base/text.h"

namespace overlab::compile {
namespace {

constexpr std::size_t most_lines = 60;
constexpr std::size_t longest_line = 400;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Where a line names a file: its first and last character, and the line number.
struct Mention {
  std::size_t start, end;
  int line;
};

/// "FILE(7): ", "FILE:7:3: ", "In file included from FILE:7", or "... at line 7 of FILE".
std::optional<Mention> mention_in(const std::string& line) {
  if (const std::size_t at = line.rfind("at line ");
      at != std::string::npos && line.starts_with(' ')) {
    const std::size_t of = line.find(" of ", at);
    if (of != std::string::npos) return Mention{of + 4, line.size(), std::atoi(&line[at + 8])};
  }
  const std::string_view text = trim(line);
  const bool chain = text.starts_with("In file included from ") || text.starts_with("from ");
  if (!chain && line.starts_with(' ')) return std::nullopt;
  const std::size_t start = chain ? line.find("from ") + 5 : 0;
  for (std::size_t end = start; (end = line.find_first_of("(:", end)) != std::string::npos; ++end) {
    if (is_digit(line[end + 1])) return Mention{start, end, std::atoi(&line[end + 1])};
  }
  const std::size_t context = line.find(": In ");
  return context == std::string::npos ? std::nullopt : std::optional(Mention{0, context, 0});
}

/// What follows "error:", "error #20-D:" or "error   :"; empty if the line reports none.
std::string error_in(const std::string& line) {
  if (line.starts_with(' ')) return "";
  if (const std::size_t at = line.find(": undefined reference"); at != std::string::npos)
    return line.substr(at + 2);
  if (const std::size_t at = line.find(": multiple definition"); at != std::string::npos) {
    return line.substr(at + 2, line.find(';', at) - at - 2);
  }
  for (const char* word :
       {": error", ": fatal error", ": catastrophic error", "; error", ": Error", " fatal "}) {
    const std::size_t at = line.find(word);
    const std::size_t colon = at == std::string::npos ? std::string::npos : line.find(':', at + 1);
    if (colon != std::string::npos && line.find("warning") > at)
      return std::string(trim(line.substr(colon + 1)));
  }
  return "";
}

bool tells_of_the_machine(const std::string& line) {
  constexpr std::array signs = {"No space left on device",
                                "Disk quota exceeded",
                                "File size limit exceeded",
                                "File too large",
                                "Read-only file system",
                                "Input/output error",
                                "Too many open files",
                                "Cannot allocate memory",
                                "out of memory",
                                "memory exhausted",
                                "Resource temporarily unavailable",
                                "signal terminated program",
                                "terminated with signal",
                                "died due to signal",
                                "internal compiler error",
                                "error while writing",
                                "error writing"};
  // Indented lines quote the source, and these two repeat the student's own words.
  if (line.starts_with(' ') || line.find("#error") != std::string::npos ||
      line.find("static assertion") != std::string::npos) {
    return false;
  }
  return std::ranges::any_of(
             signs, [&](const char* sign) { return line.find(sign) != std::string::npos; }) ||
         line == "Killed" || line == "Terminated";
}

}  // namespace

Diagnosis diagnose(std::string_view output, const Sources& sources) {
  return diagnose(output, [&](std::string_view name) {
    const SourceFile* file = sources.find(name);
    return file != nullptr ? file->shown : "";
  });
}

Diagnosis diagnose(std::string_view output, const FileNamer& name_of) {
  Diagnosis diagnosis;
  std::vector<std::string> lines;
  int errors = 0;
  Frame lead_in;  // gcc names the student's line before the error, nvcc's front end after it
  for (std::string line : split(trim(output), '\n')) {
    if (line.find("detected in the compilation of") != std::string::npos ||
        line.starts_with("Remark: "))
      continue;
    Frame place;
    if (const std::optional<Mention> mention = mention_in(line)) {
      const std::size_t length = mention->end - mention->start;
      const std::string shown = name_of(trim(line.substr(mention->start, length)));
      if (!shown.empty()) {
        line.replace(mention->start, length, shown);
        place = {.file = shown, .line = mention->line};
      }
    }
    if (diagnosis.machine_trouble.empty() && tells_of_the_machine(line))
      diagnosis.machine_trouble = line;

    const std::string error = error_in(line);
    if (!error.empty() && ++errors == 1) {
      diagnosis.message = valid_utf8(error.substr(0, longest_line));
      diagnosis.place = place.line > 0 ? place : lead_in;
    } else if (line.find("warning") != std::string::npos) {
      lead_in = {};
    } else if (place.line > 0 && errors == 0) {
      lead_in = place;
    } else if (place.line > 0 && errors == 1 && diagnosis.place.line == 0) {
      diagnosis.place = place;
    }
    if (lines.size() < most_lines) lines.push_back(line.substr(0, longest_line));
  }
  if (lines.size() == most_lines) lines.back() = "...";
  diagnosis.text = valid_utf8(trim(join(lines, "\n")));
  return diagnosis;
}

}  // namespace overlab::compile
