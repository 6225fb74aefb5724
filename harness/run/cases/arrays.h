#pragma once

#include <vector>

#include "capture/ledger/ledger.h"
#include "run/cases/attempt.h"

// Puts an attempt's pieces together again, into the arrays that the program cut them from.
namespace overlab::cases {

struct Array {
  struct Part {
    Piece piece;
    std::uint64_t offset = 0;
  };

  std::vector<Part> parts;  ///< in order; they may overlap, as tiles with a halo do
  std::uint64_t size = 0;
};

struct Arrays {
  std::vector<Array> up;  ///< in the order in which each was first used
  std::vector<Array> down;
};

/// Pieces that lie side by side are one array. So are those that one line moves through a staging
/// buffer, or from a buffer for each.
Arrays arrays_of(const Trace& trace, const Flows& flows, const ledger::Reader& ledger,
                 const Attempt& attempt);

}  // namespace overlab::cases
