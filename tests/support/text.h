#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

namespace overlab::test {

/// The text with the first `from` in it changed. Throws if there is none.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace overlab::test
