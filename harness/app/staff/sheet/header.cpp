#include "app/staff/sheet/gradebook.h"
#include "base/spelling.h"

namespace overlab::sheet {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view points_mark = "[Total Pts";

/// Where Canvas's "(4711)" starts, or npos.
std::size_t bracketed_id(const std::string& header) {
  const std::size_t open = header.rfind('(');
  const bool found =
      open != header.npos && header.find_first_not_of(digits, open + 1) == header.size() - 1;
  return found ? open : header.npos;
}

}  // namespace

std::string title_in_header(std::string_view header) {
  const std::string text = narrow(header);
  const std::size_t open = bracketed_id(text);
  return text.substr(0, open != text.npos ? open : text.find(points_mark));
}

std::string id_in_header(std::string_view header) {
  const std::string text = narrow(header);
  if (const std::size_t open = bracketed_id(text); open != text.npos)
    return text.substr(open + 1, text.size() - open - 2);
  const std::size_t bar = text.find_last_not_of(digits);
  return bar != text.npos && text[bar] == '|' ? text.substr(bar + 1) : "";
}

std::string points_in_header(const std::string& header) {
  const std::size_t mark = header.find(points_mark);
  const std::size_t start = mark == header.npos ? mark : header.find_first_of(digits, mark);
  if (start >= header.find(']', mark)) return "";
  return header.substr(start, header.find_first_not_of("0123456789.,", start) - start);
}

}  // namespace overlab::sheet
