#include "capture/record/flights.h"

#include <unistd.h>

#include <algorithm>

#include "model/footprint.h"

namespace overlab::record {
namespace {

using host::Busy;
using host::Use;

/// An access with more runs is claimed whole, as a guess is.
constexpr std::uint32_t most_claimed_runs = 256;
/// With more managed buffers than this, a kernel is taken to keep to those that it is given.
constexpr std::size_t most_managed_buffers = 64;

/// The part of an allocation whose pages can be protected.
ByteRange protectable(const Allocation& allocation) {
  if (!allocation.shares_pages) return {allocation.address, allocation.end()};
  const std::uint64_t page = getpagesize();
  return {(allocation.address + page - 1) / page * page, allocation.end() / page * page};
}

Busy busiest(const auto& claims) {
  Busy busy;
  for (const auto& claim : claims) {
    const bool surer = claim.busy.use == busy.use && claim.busy.known;
    if (claim.busy.use > busy.use || surer) busy = claim.busy;
  }
  return busy;
}

bool tells_the_host(CallKind kind) {
  return kind == CallKind::device_sync || kind == CallKind::stream_sync ||
         kind == CallKind::event_sync || kind == CallKind::stream_query ||
         kind == CallKind::event_query || kind == CallKind::blocking_copy;
}

}  // namespace

void Flights::add_call(Id id) {
  const Call& call = trace_.calls[id];
  // The failure is the finding, and not what the host does after it.
  if (call.outcome == Outcome::failed && tells_the_host(call.kind)) forget({0, ~std::uint64_t{0}});
  if (call.outcome != Outcome::ok || call.kind == CallKind::other ||
      call.kind == CallKind::host_work) {
    return;
  }
  const model::Added added = order_.add(id);
  const model::OrderGraph& graph = order_.graph();
  landed_.resize(added.end);
  if (graph.nodes.back().kind == model::NodeKind::resume) land_nodes({added.end - 1});
  for (Id node = added.first; node < added.end; ++node) {
    if (graph.nodes[node].operation == none || landed_[node]) continue;
    flying_[graph.nodes[node].operation] = node;
    claim_for(node);
  }
}

void Flights::update(Id operation) {
  const auto found = flying_.find(operation);
  if (found == flying_.end()) return;
  release(found->second);
  claim_for(found->second);
}

void Flights::land(Id operation) {
  if (const auto found = flying_.find(operation); found != flying_.end()) {
    land_nodes({found->second});
  }
}

void Flights::land_nodes(std::vector<Id> nodes) {
  const model::OrderGraph& graph = order_.graph();
  while (!nodes.empty()) {
    const Id node = nodes.back();
    nodes.pop_back();
    if (landed_[node]) continue;
    landed_[node] = true;
    flying_.erase(graph.nodes[node].operation);
    release(node);
    for (const model::Edge& edge : graph.edges_into(node)) {
      if (edge.guaranteed && graph.nodes[edge.from].on_device()) nodes.push_back(edge.from);
    }
  }
}

void Flights::claim_for(Id node) {
  const Operation& operation = trace_.operations[order_.graph().nodes[node].operation];
  if (on_host(operation.kind)) return;
  const Id stream = operation.stream;
  for (const Access& access : operation.accesses) {
    const MemoryMap::Entry* const entry = memory_.find(access.address);
    if (entry == nullptr) continue;
    const bool pinned = entry->memory == Memory::pinned && !entry->variable;
    if (!pinned && !(entry->memory == Memory::managed && with_managed_)) continue;
    const ByteRange allowed = protectable(*entry);
    const Use use = access.writes() ? Use::written : Use::read;
    const auto claim_part = [&](ByteRange part, bool known) {
      claim({std::max(part.begin, allowed.begin), std::min(part.end, allowed.end)},
            {node, stream, {use, known}});
    };
    if (operation.is_guessed() || model::most_runs(access) > most_claimed_runs) {
      claim_part(access.extent(), false);
    } else {
      model::for_each_run(access, [&](ByteRange run) { claim_part(run, true); });
    }
  }
  // A kernel can reach managed memory through a variable, or a pointer that is stored there.
  if (operation.is_guessed() && with_managed_ && memory_.managed().size() <= most_managed_buffers) {
    for (const std::uint64_t address : memory_.managed()) {
      const MemoryMap::Entry* const entry = memory_.find(address);
      if (entry == nullptr || entry->memory != Memory::managed) continue;
      claim({address, entry->end()}, {node, stream, {Use::written, false}});
    }
  }
}

void Flights::claim(ByteRange bytes, const Claim& claim) {
  if (bytes.begin >= bytes.end) return;
  claimed_[claim.node].push_back(bytes);
  change(bytes, [&](Claims& claims) {
    // Of two in one stream the later lands last, so it can stand for both.
    const auto same = std::ranges::find_if(claims, [&](const Claim& other) {
      return other.stream == claim.stream && other.busy == claim.busy;
    });
    if (same == claims.end()) return claims.push_back(claim);
    same->node = std::max(same->node, claim.node);
  });
}

void Flights::release(Id node) {
  const auto claimed = claimed_.extract(node);
  if (!claimed) return;
  for (const ByteRange bytes : claimed.mapped()) {
    change(bytes, [&](Claims& claims) {
      std::erase_if(claims, [&](const Claim& claim) { return claim.node == node; });
    });
  }
}

void Flights::forget(ByteRange bytes) {
  change(bytes, [](Claims& claims) { claims.clear(); });
}

void Flights::change(ByteRange bytes, const std::function<void(Claims&)>& edit) {
  claims_.visit(bytes, [&](ByteRange run, Claims& claims) {
    const Busy before = busiest(claims);
    edit(claims);
    if (busiest(claims) != before) changed_(run, busiest(claims));
  });
  claims_.join(bytes);
}

Id Flights::writer_of(std::uint64_t address) const {
  const Claim* writer = nullptr;
  for (const Claim& claim : claims_.at(address).second) {
    if (claim.busy.use != Use::written) continue;
    if (writer == nullptr ||
        std::pair(claim.busy.known, claim.node) > std::pair(writer->busy.known, writer->node)) {
      writer = &claim;
    }
  }
  return writer == nullptr ? none : order_.graph().nodes[writer->node].operation;
}

}  // namespace overlab::record
