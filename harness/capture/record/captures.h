#pragma once

#include <map>

#include "capture/record/graph.h"

namespace overlab::record {

/// The stream captures that are under way. Streams and events go by their ids.
class Captures {
 public:
  /// A stream's or an event's place in a capture.
  struct Position {
    Id capture = none;
    std::vector<Id> tails;  ///< the nodes that whatever comes next follows
  };

  void begin(Id stream, Id thread, std::shared_ptr<Graph> graph, std::vector<Id> tails);
  /// Ends the capture that this stream began, and returns its graph. Null when it began none.
  std::shared_ptr<Graph> end(Id stream);

  /// Null when the stream is not being captured.
  Position* position(Id stream);
  const std::shared_ptr<Graph>& graph(Id capture) const { return captures_.at(capture).graph; }
  bool on_thread(Id thread) const;

  void record(Id event, Id stream);
  /// Returns whether the wait belongs to a capture, which the stream then joins.
  bool wait(Id stream, Id event);

 private:
  struct Capture {
    Id origin = none;
    Id thread = none;
    std::shared_ptr<Graph> graph;
  };

  std::map<Id, Capture> captures_;
  std::map<Id, Position> streams_;
  std::map<Id, Position> events_;
  Id next_ = 0;
};

}  // namespace overlab::record
