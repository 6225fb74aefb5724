#include "run/compile/pasted.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <vector>

#include "base/encoding.h"
#include "base/text.h"

namespace overlab::compile {
namespace {

/// Characters that stand for a plain one, or for nothing.
struct Lookalikes {
  std::string_view first;
  std::string_view last;
  std::string_view plain;
  std::string_view name;
};

constexpr std::string_view curly_quotes = "curly quotes";

constexpr std::array lookalikes{Lookalikes{"\u00A0", "\u00A0", " ", "non-breaking spaces"},
                                Lookalikes{"\u202F", "\u202F", " ", "non-breaking spaces"},
                                Lookalikes{"\u2000", "\u200A", " ", "typographic spaces"},
                                Lookalikes{"\u3000", "\u3000", " ", "typographic spaces"},
                                Lookalikes{"\u00AD", "\u00AD", "", "invisible characters"},
                                Lookalikes{"\u200B", "\xE2\x80\x8F", "", "invisible characters"},
                                Lookalikes{"\u2060", "\u2060", "", "invisible characters"},
                                Lookalikes{"\uFEFF", "\uFEFF", "", "invisible characters"},
                                Lookalikes{"\u2018", "\u201B", "'", curly_quotes},
                                Lookalikes{"\u201C", "\u201F", "\"", curly_quotes},
                                Lookalikes{"\u2212", "\u2212", "-", "typographic minus signs"},
                                Lookalikes{"\uFF08", "\uFF08", "(", "full-width punctuation"},
                                Lookalikes{"\uFF09", "\uFF09", ")", "full-width punctuation"},
                                Lookalikes{"\uFF0C", "\uFF0C", ",", "full-width punctuation"},
                                Lookalikes{"\uFF1A", "\uFF1A", ":", "full-width punctuation"},
                                Lookalikes{"\uFF1B", "\uFF1B", ";", "full-width punctuation"}};

const Lookalikes* lookalike(std::string_view character) {
  if (character.size() == 1) return nullptr;
  const auto found = std::ranges::find_if(lookalikes, [&](const Lookalikes& kind) {
    return kind.first <= character && character <= kind.last;
  });
  return found == lookalikes.end() ? nullptr : &*found;
}

/// Copies a source, and knows code from comments and literals as it goes.
class Mender {
 public:
  explicit Mender(std::string_view source) : rest_(source) {
    while (!rest_.empty()) step();
  }

  Mended result() const {
    std::vector<std::string> parts;
    for (const auto& [name, line] : first_lines_)
      parts.push_back(fmt::format("{} (line {})", name, line));
    return {text_, join(parts, " and ")};
  }

  /// The first character of the line's code that is neither ASCII nor mended; else empty.
  std::string_view stray_in(int line) const {
    const auto found = strays_.find(line);
    return found == strays_.end() ? "" : found->second;
  }

 private:
  void step() {
    const std::string_view character = first_character(rest_).bytes;
    const Lookalikes* kind = lookalike(character);
    const std::string_view plain = kind == nullptr ? character : kind->plain;
    if (rest_.starts_with("//")) {
      copy(rest_.find('\n'));
    } else if (rest_.starts_with("/*")) {
      copy_through("*/", 2);
    } else if (line_is_blank_ && rest_.starts_with("%%")) {
      replace(rest_.find('\n'), "", "a notebook's %% command");
    } else if (line_is_blank_ && rest_.starts_with("```")) {
      replace(rest_.find('\n'), "", "a Markdown fence");
    } else if (character == "\"" && text_.ends_with('R')) {
      raw_literal();
    } else if (plain == "\"" || (plain == "'" && !in_number())) {
      literal(plain);
    } else if (kind != nullptr) {
      replace(character.size(), plain, kind->name);
    } else {
      if (character.size() > 1) strays_.emplace(line_, character);
      copy(character.size());
    }
  }

  /// As the apostrophe of 1'000 is.
  bool in_number() const {
    const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '\''; };
    constexpr std::size_t longest_number = 100;
    const auto stop = text_.rbegin() + std::min(text_.size(), longest_number);
    const auto start = std::find_if_not(text_.rbegin(), stop, in_word).base();
    return start != text_.end() && std::isdigit(static_cast<unsigned char>(*start)) != 0;
  }

  void raw_literal() {
    constexpr std::size_t longest_opening = 18;
    const std::size_t open = rest_.substr(0, longest_opening).find('(');
    if (open == std::string::npos) return literal("\"");
    copy_through(fmt::format("){}\"", rest_.substr(1, open - 1)), open);
  }

  /// Where the literal that starts here is closed, on its line: by a straight quote, or with
  /// `curly` by either kind.
  std::size_t closing(std::string_view quote, bool curly) const {
    std::size_t at = first_character(rest_).bytes.size();
    while (at < rest_.size() && rest_[at] != '\n') {
      const std::string_view character = first_character(rest_.substr(at)).bytes;
      const Lookalikes* kind = curly ? lookalike(character) : nullptr;
      if ((kind == nullptr ? character : kind->plain) == quote) return at;
      at += character == "\\" ? 2 : character.size();
    }
    return std::string::npos;
  }

  void literal(std::string_view quote) {
    std::size_t end = rest_.starts_with(quote) ? closing(quote, false) : std::string::npos;
    if (end == std::string::npos) end = closing(quote, true);
    const std::size_t opening = first_character(rest_).bytes.size();
    if (end == std::string::npos) {
      if (opening > 1) strays_.emplace(line_, rest_.substr(0, opening));
      return copy(rest_.find('\n'));
    }
    put_quote(quote);
    copy(end - opening);
    put_quote(quote);
  }

  void put_quote(std::string_view quote) {
    if (rest_.starts_with(quote)) return copy(1);
    replace(first_character(rest_).bytes.size(), quote, curly_quotes);
  }

  void copy_through(std::string_view end, std::size_t from) {
    const std::size_t at = rest_.find(end, from);
    copy(at == std::string::npos ? std::string::npos : at + end.size());
  }

  void copy(std::size_t length) { put(length, rest_.substr(0, length)); }

  void replace(std::size_t length, std::string_view plain, std::string_view name) {
    first_lines_.emplace(name, line_);
    put(length, plain);
  }

  /// Writes `text` in place of the next `length` bytes.
  void put(std::size_t length, std::string_view text) {
    for (const char c : text) {
      line_ += c == '\n';
      line_is_blank_ = c == '\n' || (line_is_blank_ && (c == ' ' || c == '\t'));
    }
    text_ += text;
    rest_.remove_prefix(std::min(length, rest_.size()));
  }

  std::string_view rest_;
  std::string text_;
  int line_ = 1;
  bool line_is_blank_ = true;                    ///< so far
  std::map<std::string_view, int> first_lines_;  ///< of each kind of change
  std::map<int, std::string_view> strays_;
};

}  // namespace

Mended mend_pasted(std::string_view text) { return Mender(text).result(); }

std::string pasting_advice(std::string_view text, int line) {
  if (text.starts_with("{\\rtf")) return "this file is rich text; save the code as plain text";
  const std::string_view stray = Mender(text).stray_in(line);
  if (has_unread(stray) || text.find('\0') < text.find('\n'))
    return "this file is not UTF-8; save it as UTF-8";
  if (!stray.empty()) {
    return fmt::format(
        "this line has '{}' (U+{:04X}), which often comes of pasting; type the line again", stray,
        static_cast<unsigned>(first_character(stray).code));
  }
  const std::vector<std::string> lines = split(text, '\n');
  const std::string_view code = line > 0 && line <= std::ssize(lines) ? trim(lines[line - 1]) : "";
  if (code.starts_with("!nvcc") || code.starts_with("!./") || code.starts_with("!overlab"))
    return "this line is a notebook's shell command; give it a cell of its own";
  return "";
}

}  // namespace overlab::compile
