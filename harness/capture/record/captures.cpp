#include "capture/record/captures.h"

#include <algorithm>

namespace overlab::record {

void Captures::begin(Id stream, Id thread, std::shared_ptr<Graph> graph, std::vector<Id> tails) {
  captures_[next_] = {stream, thread, std::move(graph)};
  streams_[stream] = {next_++, std::move(tails)};
}

std::shared_ptr<Graph> Captures::end(Id stream) {
  const Position* at = position(stream);
  if (at == nullptr || captures_.at(at->capture).origin != stream) return nullptr;
  const Id capture = at->capture;
  std::erase_if(streams_, [&](const auto& member) { return member.second.capture == capture; });
  return captures_.extract(capture).mapped().graph;
}

Captures::Position* Captures::position(Id stream) {
  const auto found = streams_.find(stream);
  return found == streams_.end() ? nullptr : &found->second;
}

bool Captures::on_thread(Id thread) const {
  return std::any_of(captures_.begin(), captures_.end(),
                     [&](const auto& capture) { return capture.second.thread == thread; });
}

void Captures::record(Id event, Id stream) {
  if (const Position* at = position(stream)) {
    events_[event] = *at;
  } else {
    events_.erase(event);
  }
}

bool Captures::wait(Id stream, Id event) {
  const auto recorded = events_.find(event);
  if (recorded == events_.end() || !captures_.contains(recorded->second.capture)) {
    return streams_.contains(stream);
  }
  Position& at = streams_[stream];
  at.capture = recorded->second.capture;
  append_new(at.tails, recorded->second.tails);
  return true;
}

}  // namespace overlab::record
