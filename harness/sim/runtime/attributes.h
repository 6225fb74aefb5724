#pragma once

#include <driver_types.h>

#include <map>

#include "model/device.h"

namespace overlab::sim {

/// The numbers of the attributes that the oldest toolkit lacks.
namespace attribute {
inline constexpr int preferred_cluster = 11;
inline constexpr int completion_event = 12;
inline constexpr int device_updatable = 13;
inline constexpr int shared_carveout = 14;
inline constexpr int nvlink_scheduling = 16;
}  // namespace attribute

/// The launch attributes that a stream, a kernel node or one launch has been given. Most are hints,
/// which are checked and kept but change nothing.
class Attributes {
 public:
  enum Holder : unsigned { stream = 1, node = 2, launch = 4 };

  /// Both refuse an attribute that the holder cannot have.
  void set(Holder holder, int id, const cudaLaunchAttributeValue& value,
           const model::DeviceModel& device);
  cudaLaunchAttributeValue get(Holder holder, int id) const;

  /// Null unless it was set.
  const cudaLaunchAttributeValue* find(int id) const;
  /// Takes those of the other's that were not set here.
  void inherit(const Attributes& other) {
    values_.insert(other.values_.begin(), other.values_.end());
  }

  void set_priority(int priority) { values_[cudaLaunchAttributePriority].priority = priority; }
  int priority() const { return get(node, cudaLaunchAttributePriority).priority; }
  bool cooperative() const { return get(node, cudaLaunchAttributeCooperative).cooperative != 0; }

 private:
  std::map<int, cudaLaunchAttributeValue> values_;
};

}  // namespace overlab::sim
