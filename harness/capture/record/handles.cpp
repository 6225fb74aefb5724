#include "capture/record/handles.h"

#include <driver_types.h>

namespace overlab::record {

Handle Handles::spelt_out(Handle stream, bool per_thread) {
  if (stream != nullptr) return stream;
  return per_thread ? cudaStreamPerThread : cudaStreamLegacy;
}

Id Handles::stream(Handle stream, Id device, std::uint64_t thread) {
  const bool legacy = stream == cudaStreamLegacy;
  if (legacy || stream == cudaStreamPerThread) {
    const auto [place, is_new] =
        built_in_.try_emplace({device, legacy ? 0 : thread}, static_cast<Id>(streams_.size()));
    const StreamKind kind = legacy ? StreamKind::legacy : StreamKind::per_thread;
    if (is_new) streams_.push_back({.kind = kind, .device = device});
    return place->second;
  }
  const auto found = created_.find(stream);
  return found == created_.end() || found->second.destroyed ? none : found->second.id;
}

Id Handles::destroyed_stream(Handle stream) const {
  const auto found = created_.find(stream);
  return found != created_.end() && found->second.destroyed ? found->second.id : none;
}

Id Handles::add_stream(Handle handle, const Stream& stream) {
  const auto id = static_cast<Id>(streams_.size());
  streams_.push_back(stream);
  created_[handle] = {id};
  return id;
}

void Handles::destroy_stream(Handle handle, Id id) {
  const auto found = created_.find(handle);
  if (found != created_.end() && found->second.id == id) found->second.destroyed = true;
}

int Handles::priority(Id stream) const {
  const auto found = priorities_.find(stream);
  return found == priorities_.end() ? streams_[stream].priority : found->second;
}

Id Handles::event(Handle event) const {
  const auto found = events_.find(event);
  return found == events_.end() || found->second.destroyed ? none : found->second.id;
}

Id Handles::destroyed_event(Handle event) const {
  const auto found = events_.find(event);
  return found != events_.end() && found->second.destroyed ? found->second.id : none;
}

Id Handles::add_event(Handle handle) {
  last_record_.push_back(0);
  return (events_[handle] = {static_cast<Id>(last_record_.size() - 1)}).id;
}

void Handles::destroy_event(Handle handle, Id id) {
  if (id != none && event(handle) == id) events_[handle].destroyed = true;
}

std::pair<Id, Id> Handles::in_order(Id first, Id second) const {
  if (first != none && second != none && last_record_[first] > last_record_[second]) {
    return {second, first};
  }
  return {first, second};
}

void Handles::reset_device(Id device) {
  for (auto& [handle, stream] : created_) {
    if (streams_[stream.id].device == device) stream.destroyed = true;
  }
}

}  // namespace overlab::record
