#include "judge/order/prefetches.h"

#include "model/managed.h"

namespace overlab::analysis {
namespace {

/// Work on more streams than this is forgotten, the earliest first.
constexpr std::size_t most_page_users = 64;

}  // namespace

PrefetchNeeds::PrefetchNeeds(const Trace& trace, const model::OrderGraph& graph,
                             const Precedence& precedence)
    : trace_(trace), graph_(graph), precedence_(precedence) {
  for (Id node = 0; node < graph.nodes.size() && !has_prefetches_; ++node) {
    has_prefetches_ = is_prefetch(node);
  }
}

bool PrefetchNeeds::is_prefetch(Id node) const {
  return graph_.nodes[node].operation != none && model::is_prefetch(trace_, operation_of(node));
}

void PrefetchNeeds::add(Id node, std::vector<Need>& needs) {
  const Operation& operation = operation_of(node);
  if (!has_prefetches_ || on_host(operation.kind)) return;
  if (is_prefetch(node)) {
    const ByteRange range = model::prefetch_range(trace_, operation);
    pages_.visit(range, [&](ByteRange, const Pages& pages) {
      if (pages.prefetch != none) need(pages.prefetch, node, needs);
      for (const Id user : pages.users) need(user, node, needs);
    });
    return pages_.assign(range, {node});
  }
  const auto use = [&](ByteRange, Pages& pages) {
    if (pages.prefetch != none) need(pages.prefetch, node, needs);
    std::erase_if(pages.users,
                  [&](Id user) { return user == node || precedence_.ordered(user, node); });
    if (pages.users.size() == most_page_users) pages.users.erase(pages.users.begin());
    pages.users.push_back(node);
  };
  for (const Access& access : operation.accesses) {
    model::for_each_managed_range(access, [&](ByteRange range) { pages_.visit(range, use); });
  }
}

/// Pages flow from a prefetch to the device into work, and from work into a prefetch to the host.
/// That is priced even where the program does not order it, so that leaving it out gains nothing.
void PrefetchNeeds::need(Id first, Id second, std::vector<Need>& needs) const {
  const Operation& earlier = operation_of(first);
  const Operation& later = operation_of(second);
  const bool flows = is_prefetch(first) ? earlier.kind == OperationKind::upload
                                        : later.kind == OperationKind::download;
  const bool certain = !earlier.is_guessed() && !later.is_guessed();
  if ((flows && certain) || precedence_.ordered(first, second)) {
    needs.push_back({first, second, flows, certain});
  }
}

}  // namespace overlab::analysis
