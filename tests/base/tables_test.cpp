#include "base/tables.h"

#include <gtest/gtest.h>

#include <string>

namespace overlab {
namespace {

TEST(Tables, ALargeOneKeepsItsRowsAndMovesSeldom) {
  std::vector<std::string> table;
  int moves = 0;
  for (int row = 0; row < 500'000; ++row) {
    const std::string* before = table.data();
    make_room(table);
    table.push_back(std::to_string(row));
    moves += row > 40'000 && table.data() != before;
  }
  EXPECT_EQ(moves, 1);
  for (std::size_t row = 0; row < table.size(); ++row) ASSERT_EQ(table[row], std::to_string(row));
}

}  // namespace
}  // namespace overlab
