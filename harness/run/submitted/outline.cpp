#include "run/submitted/outline.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/text.h"
#include "run/compile/scan.h"

namespace overlab::submitted {
namespace {

using Tokens = std::vector<std::string_view>;

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, token) > 0;
}

/// Words and single signs. A literal is its opening quote.
Tokens tokens_of(std::string_view code) {
  Tokens tokens;
  for (std::size_t at = 0, end = 0; at < code.size(); at = end) {
    for (end = at; end < code.size() && is_word_letter(code[end]);) ++end;
    if (end > at) {
      tokens.push_back(code.substr(at, end - at));
      continue;
    }
    if (static_cast<unsigned char>(code[at]) > ' ') tokens.push_back(code.substr(at, 1));
    end = compile::end_of_literal(code, at) + 1;
  }
  return tokens;
}

/// The code without its directives, and without what `#if 0` hides.
struct BareCode {
  std::string all;
  std::string unconditional;
};

BareCode without_directives(const std::string& code) {
  BareCode bare;
  std::vector<bool> hidden;  // for each #if that is open
  for (const std::string& line : split(code, '\n')) {
    if (!trim(line).starts_with('#')) {
      if (std::ranges::count(hidden, true) == 0) bare.all += line + '\n';
      if (hidden.empty()) bare.unconditional += line + '\n';
      continue;
    }
    const Tokens words = tokens_of(line);
    if (words.size() > 1 && words[1].starts_with("if")) {
      hidden.push_back(words.size() == 3 && words[2] == "0");
    } else if (words.size() > 1 && !hidden.empty() && words[1].starts_with("el")) {
      hidden.back() = false;
    } else if (words.size() > 1 && !hidden.empty() && words[1] == "endif") {
      hidden.pop_back();
    }
  }
  return bare;
}

/// It does not count braces, which a program that does not compile may have lost.
bool defines_main(const Tokens& tokens) {
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at] != "main" || tokens[at + 1] != "(") continue;
    if (at > 0 && is_one_of(tokens[at - 1], {".", ":", "return"})) continue;
    std::size_t end = at;
    while (end < tokens.size() && !is_one_of(tokens[end], {"{", ";"})) ++end;
    if (end == tokens.size() || tokens[end] == "{" || tokens[end - 1] != ")") return true;
  }
  return false;
}

/// The function that a declaration names; empty if it names none.
std::string_view function_in(const Tokens& head) {
  int depth = 0;
  for (std::size_t at = 1; at < head.size(); ++at) {
    if (head[at] == "=" && depth == 0) break;
    if (head[at] == ")") --depth;
    if (head[at] != "(" || depth++ > 0) continue;
    const std::string_view name = head[at - 1];
    if (is_word_letter(name[0]) && !name.starts_with("__")) return name;
  }
  return {};
}

std::string_view variable_in(const Tokens& head) {
  const auto end = std::ranges::find_if(head, [](auto token) {
    return is_one_of(token, {"=", "[", ","});
  });
  const bool is_type = !head.empty() && is_one_of(head[0], {"using", "typedef"});
  return is_type || end - head.begin() < 2 ? std::string_view() : end[-1];
}

void add_names(const Tokens& tokens, Outline& outline) {
  Tokens head;
  int depth = 0;  // within a function or a value. A namespace and a class are looked into.
  const auto has = [&](std::string_view word) { return std::ranges::count(head, word) > 0; };
  for (const std::string_view token : tokens) {
    if (depth > 0) {
      depth += static_cast<int>(token == "{") - static_cast<int>(token == "}");
      continue;
    }
    if (!is_one_of(token, {"{", "}", ";"})) {
      head.push_back(token);
      continue;
    }
    const std::string function(function_in(head));
    const bool has_body = token == "{" && (!function.empty() || has("=") || has("("));
    if (!function.empty()) {
      (has_body ? outline.defined : outline.declared).insert(function);
    } else if (const std::string name(variable_in(head));
               !name.empty() && (has_body || token == ";")) {
      (has("extern") && !has("=") ? outline.declared : outline.defined).insert(name);
    }
    depth = has_body ? 1 : 0;
    head.clear();
  }
}

bool is_about_streams(std::string_view word) {
  return word.starts_with("cudaStream") ||
         (word.starts_with("cudaMemcpy") && word.ends_with("Async"));
}

}  // namespace

Outline outline_of(std::string_view source) {
  const std::string code = compile::without_comments(source);
  const BareCode bare = without_directives(code);
  const Tokens tokens = tokens_of(bare.all);
  Outline outline{.has_main = defines_main(tokens),
                  .has_kernels = contains(code, "__global__") || contains(code, "<<<"),
                  .uses_streams = std::ranges::any_of(tokens, is_about_streams)};
  outline.main_is_conditional = outline.has_main && !defines_main(tokens_of(bare.unconditional));
  add_names(tokens, outline);
  return outline;
}

}  // namespace overlab::submitted
