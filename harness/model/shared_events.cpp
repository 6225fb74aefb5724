#include "model/shared_events.h"

#include <algorithm>
#include <iterator>

namespace overlab::model {

std::set<Id> events_shared_unseen(const Trace& trace) {
  std::set<Id> exported;
  std::set<Id> imported;
  for (const Call& call : trace.calls) {
    if (call.outcome != Outcome::ok) continue;
    if (call.kind == CallKind::event_export) exported.insert(call.event);
    if (call.kind == CallKind::event_import) imported.insert(call.event);
  }
  std::set<Id> one_sided;
  std::ranges::set_symmetric_difference(exported, imported,
                                        std::inserter(one_sided, one_sided.end()));
  return one_sided;
}

}  // namespace overlab::model
