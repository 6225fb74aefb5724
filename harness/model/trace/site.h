#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace overlab {

/// One level of a call stack. A recorder fills `module` and `offset`; resolving fills the rest.
struct Frame {
  std::string file;
  int line = 0;
  std::string function;
  std::string module;
  std::uint64_t offset = 0;
};

/// Where a call was made, innermost first. Once resolved it holds only the user's own frames.
struct Site {
  std::vector<Frame> frames;
  /// The library function that the user's code called, and that made this call: "cublasDnrm2".
  std::string library;
};

}  // namespace overlab
