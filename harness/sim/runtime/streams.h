#pragma once

#include <driver_types.h>

#include <memory>

#include "model/trace/trace.h"
#include "sim/runtime/graph.h"

namespace overlab::sim {

struct Capture;

struct StreamState {
  Id id = none;  ///< the executor's
  StreamKind kind = StreamKind::blocking;
  int device = 0;
  Attributes attributes;
  std::shared_ptr<Capture> capture;  ///< the last that it was part of
  std::vector<Edge> tails;           ///< in a capture: what its next node follows
  /// The same, in the two arrays that cudaStreamGetCaptureInfo lends the program.
  std::vector<cudaGraphNode_t> shown_nodes;
  std::vector<cudaGraphEdgeData> shown_data;
};

struct EventState {
  Id id = none;
  int device = 0;
  unsigned flags = 0;
  bool recorded = false;
  std::shared_ptr<Capture> capture;  ///< the one that its latest record was made in
  std::vector<Edge> tails;           ///< the nodes of that capture that it stands for

  void note_record(std::shared_ptr<Capture> in, std::vector<Edge> behind) {
    recorded = true;
    capture = std::move(in);
    tails = std::move(behind);
  }
};

}  // namespace overlab::sim
