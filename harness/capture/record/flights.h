#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "capture/host/guard.h"
#include "capture/record/memory_map.h"
#include "model/order.h"
#include "model/range_map.h"

namespace overlab::record {

/// Keeps track of the host's bytes that work is using, from its call until CUDA has promised the
/// host that it is done.
class Flights {
 public:
  using Listener = std::function<void(ByteRange, host::Busy)>;

  /// A GPU takes its own rights to managed memory from the host's pages, so there it is left out.
  Flights(const Trace& trace, const MemoryMap& memory, bool with_managed, Listener changed)
      : trace_(trace), memory_(memory), with_managed_(with_managed), changed_(std::move(changed)) {}

  /// Calls are added as they return.
  void add_call(Id call);
  /// The operation's accesses have changed.
  void update(Id operation);
  /// The host has seen by its own means that the operation has run.
  void land(Id operation);
  void forget(ByteRange bytes);

  /// The latest operation in flight that may write this byte, or `none`.
  Id writer_of(std::uint64_t address) const;
  bool is_busy(std::uint64_t address) const { return !claims_.at(address).second.empty(); }

 private:
  struct Claim {
    Id node = none;
    Id stream = none;
    host::Busy busy;

    bool operator==(const Claim&) const = default;
  };
  using Claims = std::vector<Claim>;

  void claim_for(Id node);
  void claim(ByteRange bytes, const Claim& claim);
  void release(Id node);
  void land_nodes(std::vector<Id> nodes);
  void change(ByteRange bytes, const std::function<void(Claims&)>& edit);

  const Trace& trace_;
  const MemoryMap& memory_;
  bool with_managed_;
  Listener changed_;

  model::OrderBuilder order_{trace_};
  std::vector<bool> landed_;           ///< by node
  std::unordered_map<Id, Id> flying_;  ///< operation to node
  model::RangeMap<Claims> claims_;
  std::unordered_map<Id, std::vector<ByteRange>> claimed_;  ///< by node
};

}  // namespace overlab::record
