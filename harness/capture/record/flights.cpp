#include "capture/record/flights.h"

#include <algorithm>

#include "capture/host/pages.h"
#include "model/footprint.h"

namespace overlab::record {
namespace {

using host::Busy;
using host::Use;

/// An access with more runs is claimed whole.
constexpr std::uint32_t most_claimed_runs = 256;
/// With more such buffers than this, a kernel is taken to keep to those that it is given.
constexpr std::size_t most_shared_buffers = 64;

/// The part of an allocation whose pages can be protected.
ByteRange protectable(const Allocation& allocation) {
  if (allocation.read_only) return {};
  if (!allocation.shares_pages) return {allocation.address, allocation.end()};
  return host::pages_within({allocation.address, allocation.end()});
}

Busy busiest(const auto& claims, Busy busy = {}) {
  for (const auto& claim : claims) {
    const bool surer = claim.busy.use == busy.use && claim.busy.known;
    if (claim.busy.use > busy.use || surer) busy = claim.busy;
  }
  return busy;
}

/// Of two in one stream the later lands last, so it can stand for both.
template <typename Claim>
void add_claim(std::vector<Claim>& claims, const Claim& claim) {
  const auto same = std::ranges::find_if(claims, [&](const Claim& other) {
    return other.stream == claim.stream && other.busy == claim.busy;
  });
  if (same == claims.end()) return claims.push_back(claim);
  same->node = std::max(same->node, claim.node);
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
  if (call.outcome == Outcome::failed && tells_the_host(call.kind)) forget(host::all_bytes);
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
    for_each_write(node, [&](ByteRange bytes) { listener_.expects_write(bytes); });
  }
  const auto edges = graph.edges_into(added.end - 1);
  const bool happened_to_wait = graph.nodes.back().kind == model::NodeKind::resume &&
                                !std::ranges::all_of(edges, &model::Edge::guaranteed);
  if (happened_to_wait || left_some_out_) listener_.may_know(host::all_bytes);
}

void Flights::for_each_write(Id node, const std::function<void(ByteRange)>& visit) const {
  const auto visit_in = [&](const auto& by_node, const model::RangeMap<Claims>& map) {
    const auto found = by_node.find(node);
    if (found == by_node.end()) return;
    for (const ByteRange bytes : found->second) {
      if (busiest(map.at(bytes.begin).second).use == Use::written) visit(bytes);
    }
  };
  visit_in(claimed_, claims_);
  visit_in(guessed_, guesses_);
}

void Flights::update(Id operation) {
  const auto found = flying_.find(operation);
  if (found == flying_.end()) return;
  release(found->second);
  claim_for(found->second);
  // A simulated kernel gets its guess only now, and has not run yet.
  if (trace_.operations[operation].is_guessed()) {
    for_each_write(found->second, [&](ByteRange bytes) { listener_.expects_write(bytes); });
  }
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
    for_each_write(node, [&](ByteRange bytes) { listener_.may_know(bytes); });
    release(node);
    for (const model::Edge& edge : graph.edges_into(node)) {
      if (edge.guaranteed && graph.nodes[edge.from].on_device()) nodes.push_back(edge.from);
    }
  }
}

bool Flights::is_watched(const MemoryMap::Entry* entry) const {
  if (entry == nullptr) return false;
  if (entry->memory == Memory::managed) return with_managed_;
  return entry->memory == Memory::pinned && !entry->variable;
}

void Flights::claim_for(Id node) {
  const Operation& operation = trace_.operations[order_.graph().nodes[node].operation];
  if (on_host(operation.kind)) return;
  for (const Access& access : operation.accesses) {
    const MemoryMap::Entry* const entry = memory_.find(access.address);
    if (!is_watched(entry)) continue;
    const ByteRange allowed = protectable(*entry);
    left_some_out_ |= access.address < allowed.begin || access.end() > allowed.end;
    const bool known = !operation.is_guessed() && model::most_runs(access) <= most_claimed_runs;
    const Claim claim{node, operation.stream, {access.writes() ? Use::written : Use::read, known}};
    const auto add_part = [&](ByteRange part) {
      add({std::max(part.begin, allowed.begin), std::min(part.end, allowed.end)}, claim);
    };
    if (operation.is_guessed()) {
      add_guess(allowed, claim);
    } else if (known) {
      model::for_each_run(access, add_part);
    } else {
      add_part(access.extent());
    }
  }
  // A kernel can reach these through a variable, or a pointer that is stored somewhere.
  if (!operation.is_guessed() || memory_.shared_with_kernels().size() > most_shared_buffers) return;
  for (const std::uint64_t address : memory_.shared_with_kernels()) {
    const MemoryMap::Entry* const entry = memory_.find(address);
    if (is_watched(entry)) {
      add_guess(protectable(*entry), {node, operation.stream, {Use::written, false}});
    }
  }
}

void Flights::add(ByteRange bytes, const Claim& claim) {
  if (bytes.begin >= bytes.end) return;
  claimed_[claim.node].push_back(bytes);
  change(claims_, bytes, [&](Claims& claims) { add_claim(claims, claim); });
}

void Flights::add_guess(ByteRange buffer, const Claim& claim) {
  if (buffer.size() == 0) return;
  guessed_[claim.node].push_back(buffer);
  change(guesses_, buffer, [&](Claims& claims) { add_claim(claims, claim); });
}

void Flights::release(Id node) {
  const auto remove = [&](Claims& claims) {
    std::erase_if(claims, [&](const Claim& claim) { return claim.node == node; });
  };
  if (const auto buffers = guessed_.extract(node)) {
    for (const ByteRange buffer : buffers.mapped()) change(guesses_, buffer, remove);
  }
  if (const auto claimed = claimed_.extract(node)) {
    for (const ByteRange bytes : claimed.mapped()) change(claims_, bytes, remove);
  }
}

void Flights::forget(ByteRange bytes) {
  const auto clear = [](Claims& claims) { claims.clear(); };
  listener_.may_know(bytes);
  change(guesses_, bytes, clear);
  change(claims_, bytes, clear);
}

void Flights::change(model::RangeMap<Claims>& map, ByteRange bytes,
                     const std::function<void(Claims&)>& edit) {
  map.visit(bytes, [&](ByteRange run, Claims& claims) {
    const Busy before = busiest(claims);
    edit(claims);
    if (busiest(claims) != before) announce(run);
  });
  map.join(bytes);
}

void Flights::announce(ByteRange bytes) const {
  for (std::uint64_t at = bytes.begin; at < bytes.end;) {
    const auto [claimed, claims] = claims_.at(at);
    const auto [guessed, guesses] = guesses_.at(at);
    const std::uint64_t end = std::min({claimed.end, guessed.end, bytes.end});
    listener_.changed({at, end}, busiest(claims, busiest(guesses)));
    at = end;
  }
}

Id Flights::writer_of(std::uint64_t address) const {
  for (const auto* map : {&claims_, &guesses_}) {
    Id latest = none;
    for (const Claim& claim : map->at(address).second) {
      const bool later = latest == none || claim.node > latest;
      if (claim.busy.use == Use::written && later) latest = claim.node;
    }
    if (latest != none) return order_.graph().nodes[latest].operation;
  }
  return none;
}

bool Flights::is_busy(std::uint64_t address) const {
  return !claims_.at(address).second.empty() || !guesses_.at(address).second.empty();
}

}  // namespace overlab::record
