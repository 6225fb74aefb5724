#include "run/compile/scan.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "base/files.h"
#include "base/text.h"

namespace overlab::compile {

// A literal ends with its line at the latest, so an apostrophe in a number or an #error cannot hide
// the rest of the file.
std::string without_comments(std::string_view source) {
  const std::string joined = replace_all(source, "\\\n", "");
  const std::string_view text = joined;
  std::string code;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && text.substr(i, 2) == "//") {
      i = std::min(text.find('\n', i), text.size()) - 1;
    } else if (quote == 0 && text.substr(i, 2) == "/*" &&
               text.find("*/", i + 2) != std::string::npos) {
      i = text.find("*/", i + 2) + 1;
      code += ' ';
    } else if (quote != 0 && c == '\\') {
      code += text.substr(i++, 2);
    } else {
      code += c;
      if (c == quote || c == '\n') {
        quote = 0;
      } else if (quote == 0 && (c == '"' || c == '\'')) {
        quote = c;
      }
    }
  }
  return code;
}

std::size_t end_of_literal(std::string_view code, std::size_t at) {
  const bool in_number =
      code[at] == '\'' && at > 0 && std::isalnum(static_cast<unsigned char>(code[at - 1])) != 0;
  if ((code[at] != '"' && code[at] != '\'') || in_number) return at;
  for (std::size_t i = at + 1; i < code.size() && code[i] != '\n'; i += code[i] == '\\' ? 2 : 1) {
    if (code[i] == code[at]) return i;
  }
  return at;
}

namespace {

/// What follows `#word` on this line, if that is its directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view word) {
  line = trim(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = trim(line.substr(1));
  return line.starts_with(word) ? std::optional(trim(line.substr(word.size()))) : std::nullopt;
}

std::optional<Include> named_in(std::string_view text) {
  const bool quoted = text.starts_with('"');
  const std::size_t end = text.find(quoted ? '"' : '>', 1);
  if ((!quoted && !text.starts_with('<')) || end == std::string::npos || end == 1)
    return std::nullopt;
  return Include{std::string(text.substr(1, end - 1)), quoted};
}

/// The standard library, POSIX and the runtime API launch nothing; Thrust and CUB do.
bool is_host_header(std::string_view name) {
  if (!contains(name, "/")) return !name.ends_with(".cuh");
  return name.starts_with("sys/") || name.starts_with("bits/") || name.starts_with("nvtx3/");
}

/// Whether the `__global__` at `at` begins a plain declaration, as a lab's header has them.
bool only_declares(std::string_view code, std::size_t at) {
  const std::size_t end = code.find_first_of(";{#", at);
  const std::size_t start = code.find_last_of(";{}", at) + 1;
  const std::size_t line = code.rfind('\n', at) + 1;
  return end != std::string::npos && code[end] == ';' && trim(code.substr(0, end)).ends_with(')') &&
         code.substr(start, at - start).find("template") == std::string::npos &&
         !trim(code.substr(line)).starts_with('#');
}

/// The device's qualifiers and intrinsics nearly all begin with two underscores.
bool is_device_word(std::string_view word) {
  constexpr std::array on_the_host = {
      "__FILE__",    "__LINE__",    "__func__",    "__FUNCTION__", "__PRETTY_FUNCTION__",
      "__VA_ARGS__", "__cplusplus", "__restrict__"};
  constexpr std::array beginnings = {"__",        "atomicA",  "atomicC", "atomicD", "atomicE",
                                     "atomicI",   "atomicM",  "atomicO", "atomicS", "atomicX",
                                     "threadIdx", "blockIdx", "clock64"};
  return std::ranges::count(on_the_host, word) == 0 &&
         std::ranges::any_of(beginnings,
                             [&](const char* start) { return word.starts_with(start); });
}

bool uses_the_device(std::string_view code) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<std::string_view> kernels;
  bool declaring = false;
  for (std::size_t at = 0, end = 0; at < code.size(); at = end + 1) {
    for (end = at; end < code.size() && is_letter(code[end]);) ++end;
    if (end == at) {
      end = end_of_literal(code, at);
      continue;
    }
    if (code.substr(0, at).ends_with("std::")) continue;
    const std::string_view word = code.substr(at, end - at);
    const std::string_view next = trim(code.substr(end));
    if (word == "__global__") {
      if (!only_declares(code, at)) return true;
      declaring = true;
    } else if (is_device_word(word)) {
      return true;
    } else if (declaring && next.starts_with('(')) {
      kernels.push_back(word);
      declaring = false;
    } else if (std::ranges::count(kernels, word) > 0 && !next.starts_with("<<<")) {
      return true;  // only that pass says that a launch lacks its <<<>>>
    }
  }
  return false;
}

}  // namespace

std::vector<Include> includes_of(std::string_view text) {
  std::vector<Include> includes;
  for (const std::string& line : split(without_comments(text), '\n')) {
    std::optional<Include> include;
    if (const auto included = directive(line, "include")) {
      include = named_in(*included);
    } else if (const auto defined = directive(line, "define");
               defined && defined->find('"') != std::string::npos) {
      include = named_in(defined->substr(defined->find('"')));
      if (include && !is_header_name(include->name)) include.reset();
    }
    if (include) includes.push_back(*include);
  }
  return includes;
}

bool is_header_name(std::string_view name) {
  return name.ends_with(".h") || name.ends_with(".hpp") || name.ends_with(".cuh");
}

bool needs_device_pass(const Sources& sources) {
  std::string code;
  std::vector<std::string> own_headers;
  for (const auto* list : {&sources.supplied, &sources.files}) {
    for (const SourceFile& file : *list) {
      code += without_comments(file.text) + '\n';
      own_headers.push_back(fs::path(file.staged).filename().string());
    }
  }
  // Pasting can spell any word, and a raw string can hide one from this scan.
  if (contains(code, "##") || contains(code, "R\"(") || uses_the_device(code)) return true;
  return std::ranges::any_of(split(code, '\n'), [&](const std::string& line) {
    const std::optional<std::string_view> included = directive(line, "include");
    if (!included) return false;
    const std::optional<Include> include = named_in(*included);
    if (!include) return true;
    const std::string file = fs::path(include->name).filename().string();
    return !is_host_header(include->name) && std::ranges::count(own_headers, file) == 0;
  });
}

}  // namespace overlab::compile
