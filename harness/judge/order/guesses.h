#pragma once

#include <map>
#include <vector>

#include "model/order_graph.h"
#include "model/trace/trace.h"

namespace overlab::analysis {

/// Narrows what an unknown kernel may touch. Its pointer could reach to the end of the allocation,
/// but then every pipeline that cuts one buffer into chunks would seem to race with itself.
class Guesses {
 public:
  Guesses(const Trace& trace, const model::OrderGraph& graph);

  /// For an access of an operation whose footprint is guessed.
  ByteRange narrowed(Id operation, const Access& access) const;

 private:
  /// How one kernel is given one pointer.
  struct Use {
    Id stream = none;
    bool several_streams = false;
  };
  struct Copied {
    Id operation;
    ByteRange range;
  };

  const Trace& trace_;
  std::map<std::pair<Id, std::uint64_t>, Use> uses_;  ///< by kernel name, then pointer
  std::vector<std::vector<Copied>> copies_;           ///< by stream
};

}  // namespace overlab::analysis
