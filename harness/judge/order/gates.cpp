#include "judge/order/gates.h"

#include <algorithm>

#include "model/footprint.h"

namespace overlab::analysis {
namespace {

/// A write is excused by one of the next few openings, or not at all.
constexpr std::ptrdiff_t most_openings_tried = 64;

bool is_unordered_host_write(const Window& window, const Need& need) {
  const Operation* const second = window.operation_of(need.second);
  return !need.met && !need.flow && second != nullptr && is_host_access(*second);
}

bool writes_a_polled_word(const Operation& host, const Operation& kernel) {
  constexpr std::uint64_t largest_word = 8;
  return kernel.polls && std::ranges::any_of(kernel.accesses, [&](const Access& word) {
           const auto hits = [&](const Access& write) {
             return model::touches(write, word.extent());
           };
           return word.kind == AccessKind::read && word.extent().size() <= largest_word &&
                  std::ranges::any_of(host.accesses, hits);
         });
}

}  // namespace

Gates::Gates(const Window& window) : window_(window) {
  for (const Need& need : window.needs) {
    if (!is_unordered_host_write(window, need)) continue;
    const Operation* const first = window.operation_of(need.first);
    if (first != nullptr && writes_a_polled_word(*window.operation_of(need.second), *first)) {
      openings_.push_back(need);
    }
  }
}

bool Gates::excuses(const Need& need) const {
  if (!is_unordered_host_write(window_, need)) return false;
  const auto next = std::ranges::lower_bound(openings_, need.second, {}, &Need::second);
  const auto end = next + std::min(openings_.end() - next, most_openings_tried);
  return std::any_of(next, end, [&](const Need& opening) {
    return opening.first == need.first || window_.precedence.ordered(opening.first, need.first);
  });
}

}  // namespace overlab::analysis
