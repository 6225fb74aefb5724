#include "judge/score/result.h"

#include <array>

namespace overlab {

std::string_view to_string(Status status) {
  constexpr std::array names = {"passed", "failed", "unjudged"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view to_string(Verdict outcome) {
  constexpr std::array names = {"met", "missed", "skipped", "unanswered", "deferred", "unjudged"};
  return names.at(static_cast<std::size_t>(outcome));
}

Exit exit_of(const Result& result) {
  if (result.status == Status::unjudged) return Exit::unjudged;
  return result.status == Status::passed ? Exit::ok : Exit::short_of_full_marks;
}

}  // namespace overlab
