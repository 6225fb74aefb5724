#pragma once

#include <driver_types.h>

#include <memory>

#include "trace/trace.h"

namespace overlab::sim {

struct Capture;

struct StreamState {
  Id id = none;  ///< the executor's
  StreamKind kind = StreamKind::blocking;
  int device = 0;
  int priority = 0;
  std::shared_ptr<Capture> capture;  ///< the last that it was part of
};

struct EventState {
  Id id = none;
  int device = 0;
  unsigned flags = 0;
  bool recorded = false;
  std::shared_ptr<Capture> capture;  ///< the one that its latest record was made in
};

}  // namespace overlab::sim
