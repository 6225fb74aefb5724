#pragma once

#include <algorithm>
#include <vector>

namespace overlab {

template <class T>
std::vector<T> those(std::vector<T> list, const auto& wanted) {
  std::erase_if(list, [&](const T& item) { return !wanted(item); });
  return list;
}

/// Keeps those that are better, unless none is.
void prefer(auto& list, const auto& better) {
  if (std::ranges::any_of(list, better)) list = those(list, better);
}

}  // namespace overlab
