#pragma once

#include <cstddef>
#include <vector>

namespace overlab {

/// Asks the kernel for huge pages behind these bytes, where it has them.
void prefer_huge_pages(void* start, std::size_t size);

/// Makes room for one more row in a table that may come to have millions. Filling fresh memory
/// costs such a table more than all else, and room that is never filled costs nothing.
template <class Row>
void make_room(std::vector<Row>& table) {
  constexpr std::size_t large = 1 << 20;
  if (table.size() < table.capacity() || table.size() * sizeof(Row) < large) return;
  std::vector<Row> larger;
  larger.reserve(4 * table.size());
  prefer_huge_pages(larger.data(), larger.capacity() * sizeof(Row));
  larger.assign(std::make_move_iterator(table.begin()), std::make_move_iterator(table.end()));
  table = std::move(larger);
}

}  // namespace overlab
