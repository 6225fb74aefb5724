#include <algorithm>

#include "app/staff/intake/download.h"
#include "base/encoding.h"
#include "base/text.h"

namespace overlab::intake {

bool apply_receipt(std::string_view receipt, Submission& submission) {
  const std::string text = decode_text(receipt);
  const std::string_view line = trim(std::string_view(text).substr(0, text.find('\n')));
  const std::size_t colon = line.find(':');
  const std::size_t open = line.rfind('(');
  if (open == line.npos || colon > open || !line.ends_with(')')) return false;
  const std::string user(line.substr(open + 1, line.size() - open - 2));
  if (!submission.id.ends_with('_' + user)) return false;
  submission.id = user;
  submission.name = trim(line.substr(colon + 1, open - colon - 1));
  return true;
}

std::string blackboard_user(const std::string& head, const BlackboardHeads& heads,
                            const DownloadOptions& options) {
  for (auto title = heads.titles.rbegin(); title != heads.titles.rend(); ++title) {
    if (head.starts_with(*title)) return head.substr(title->size());
  }
  for (std::size_t at = head.find('_'); at != head.npos; at = head.find('_', at + 1)) {
    if (options.on_roster(head.substr(at + 1))) return head.substr(at + 1);
  }
  std::size_t cut = head.rfind('_');
  const auto shares_title = [&](const std::string& other) {
    return other.starts_with(head.substr(0, cut + 1));
  };
  while (cut != head.npos && cut > 0 && !std::ranges::all_of(heads.all, shares_title)) {
    cut = head.rfind('_', cut - 1);
  }
  return head.substr((cut == head.npos ? head.rfind('_') : cut) + 1);
}

}  // namespace overlab::intake
