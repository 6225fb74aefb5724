#include "judge/facts/definition.h"
#include "judge/facts/device_memory.h"
#include "judge/lab/resources.h"

namespace overlab::analysis {
namespace {

Fact pageable_buffers(const Question& q) {
  Fact fact;
  for (const LabBuffer& buffer : q.scope.phase.buffers) {
    if (buffer.memory != Memory::pageable && buffer.memory != Memory::managed) continue;
    const Fact copies = count_work(q, [&](const Operation& work) {
      return std::ranges::any_of(work.accesses, [&](const Access& access) {
        return access.address - buffer.address < buffer.size;
      });
    });
    tally(fact, copies.site);
  }
  return fact;
}

Fact count_leaks(const Question& q, bool pinned_only) {
  Fact fact;
  if (!q.inquiry.reached_its_end) return fact;
  for (const Id id : count_resources(q.inquiry).leaked) {
    const Call& call = q.trace.calls[id];
    if (!pinned_only || call.memory == Memory::pinned) tally(fact, call.site);
  }
  return fact;
}

Fact peak(const Resources::Peak& peak) { return {static_cast<double>(peak.bytes), peak.site}; }

}  // namespace

std::vector<Definition> resource_facts() {
  using Q = const Question&;
  return {
      {{"pageable_buffers", "the job's host buffers that are not pinned"}, pageable_buffers},
      {{"leaked_pinned", "pinned or registered buffers that are never released"},
       [](Q q) { return count_leaks(q, true); }},
      {{"leaked_resources", "buffers, streams, events and graphs that are never released"},
       [](Q q) { return count_leaks(q, false); }},
      {{"pinned_bytes", "the most pinned memory held at once"},
       [](Q q) { return peak(count_resources(q.inquiry).pinned); }},
      {{"device_bytes", "the most memory held at once that is on the device or that kernels use"},
       [](Q q) { return peak_device_memory(q.inquiry); }},
  };
}

}  // namespace overlab::analysis
