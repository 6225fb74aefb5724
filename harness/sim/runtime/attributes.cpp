#include "sim/runtime/attributes.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "sim/runtime/device_limits.h"
#include "sim/runtime/refusal.h"

namespace overlab::sim {
namespace {

/// Who may have an attribute, and the range of one whose value is a number.
struct Rule {
  int id = 0;
  unsigned holders = 0;
  int least = std::numeric_limits<int>::min();
  int most = std::numeric_limits<int>::max();
};

constexpr unsigned kernels = Attributes::node | Attributes::launch;
constexpr unsigned anywhere = kernels | Attributes::stream;

constexpr Rule rules[] = {
    {cudaLaunchAttributeIgnore, Attributes::launch},
    {cudaLaunchAttributeAccessPolicyWindow, anywhere},
    {cudaLaunchAttributeCooperative, kernels},
    {cudaLaunchAttributeSynchronizationPolicy, Attributes::stream, cudaSyncPolicyAuto,
     cudaSyncPolicyBlockingSync},
    {cudaLaunchAttributeClusterDimension, kernels},
    {cudaLaunchAttributeClusterSchedulingPolicyPreference, kernels, 0,
     cudaClusterSchedulingPolicyLoadBalancing},
    {cudaLaunchAttributeProgrammaticStreamSerialization, Attributes::launch},
    {cudaLaunchAttributeProgrammaticEvent, Attributes::launch},
    {cudaLaunchAttributePriority, anywhere},
    {cudaLaunchAttributeMemSyncDomainMap, anywhere},
    {cudaLaunchAttributeMemSyncDomain, anywhere, 0, cudaLaunchMemSyncDomainRemote},
    {attribute::preferred_cluster, Attributes::launch},
    {attribute::completion_event, Attributes::launch},
    {attribute::device_updatable, kernels, 0, 1},
    {attribute::shared_carveout, kernels, 0, 100},
    {attribute::nvlink_scheduling, kernels, 0, 1},
};

const Rule& rule_for(Attributes::Holder holder, int id) {
  const Rule* rule = std::ranges::find(rules, id, &Rule::id);
  require(rule != std::end(rules) && (rule->holders & holder) != 0);
  return *rule;
}

void check_window(const cudaAccessPolicyWindow& window) {
  require(window.num_bytes <= limits::access_window_bytes);
  require(0 <= window.hitRatio && window.hitRatio <= 1);
  require(window.missProp != cudaAccessPropertyPersisting);
}

}  // namespace

void Attributes::set(Holder holder, int id, const cudaLaunchAttributeValue& value,
                     const model::DeviceModel& device) {
  const Rule& rule = rule_for(holder, id);
  int number = 0;
  std::memcpy(&number, &value, sizeof number);
  require(rule.least <= number && number <= rule.most);
  if (id == cudaLaunchAttributeAccessPolicyWindow) check_window(value.accessPolicyWindow);
  if (id == cudaLaunchAttributeMemSyncDomainMap) {
    const cudaLaunchMemSyncDomainMap& map = value.memSyncDomainMap;
    require(std::max(map.default_, map.remote) < limits::sync_domains);
  }
  if (id == attribute::device_updatable && number != 0) {
    throw Unsupported{"a kernel node that the device may update"};
  }
  values_[id] = value;
  if (id == cudaLaunchAttributePriority) {
    set_priority(std::clamp(number, device.greatest_priority, device.least_priority));
  }
}

cudaLaunchAttributeValue Attributes::get(Holder holder, int id) const {
  rule_for(holder, id);
  if (const cudaLaunchAttributeValue* given = find(id)) return *given;
  cudaLaunchAttributeValue value{};
  if (id == cudaLaunchAttributeSynchronizationPolicy) std::memset(&value, -1, sizeof(int));
  if (id == cudaLaunchAttributeMemSyncDomainMap) value.memSyncDomainMap.remote = 1;
  return value;
}

const cudaLaunchAttributeValue* Attributes::find(int id) const {
  const auto found = values_.find(id);
  return found == values_.end() ? nullptr : &found->second;
}

}  // namespace overlab::sim
