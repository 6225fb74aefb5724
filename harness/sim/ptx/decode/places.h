#pragma once

#include <array>
#include <map>

#include "sim/ptx/decode/function.h"
#include "sim/ptx/read/program.h"

namespace overlab::ptx {

/// Follows a function's `.loc` directives. Code from a toolkit header gets the line of the program
/// at which it was inlined.
class PlaceReader {
 public:
  PlaceReader(const Text& text, std::vector<Place>& places);

  /// Reads what follows `.loc`, and returns the index of the place that now holds.
  u32 read(Tokens& tokens);

 private:
  /// File, line and column.
  using Position = std::array<u64, 3>;

  u32 add(const Position& position);

  const Text& text_;
  std::vector<Place>& places_;
  /// What each position came to when it was last seen.
  std::map<Position, u32> seen_;
  u32 current_ = 0;
};

}  // namespace overlab::ptx
