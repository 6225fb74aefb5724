#pragma once

#include "report/subject.h"

namespace overlab::report {

/// Which piece of the data each operation of the shown round or phase works on.
struct Chunks {
  /// -1 for an operation that belongs to no one chunk.
  int of(Id operation) const;

  int count = 0;  ///< 0 when the work is not in chunks, or the trace does not show them
  std::map<Id, int> by_operation;
};

/// A chunk is a kernel with the uploads that it reads, and all that then works on its results.
/// Chunks count from 0, in the order of their first launches. Nothing is judged by them.
Chunks number_chunks(const Subject& subject);

}  // namespace overlab::report
