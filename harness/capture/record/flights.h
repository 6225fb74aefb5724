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
  class Listener {
   public:
    virtual void changed(ByteRange bytes, host::Busy busy) = 0;
    /// Work that may write these bytes has been queued.
    virtual void expects_write(ByteRange bytes) = 0;
    /// The host may know that they have been written, by a promise of CUDA's or without one.
    virtual void may_know(ByteRange bytes) = 0;

   protected:
    ~Listener() = default;
  };

  /// A GPU takes its own rights to managed memory from the host's pages, so there it is left out.
  Flights(const Trace& trace, const MemoryMap& memory, bool with_managed, Listener& listener)
      : trace_(trace), memory_(memory), with_managed_(with_managed), listener_(listener) {}

  /// Calls are added as they return.
  void add_call(Id call);
  /// The operation's accesses have changed.
  void update(Id operation);
  /// The host has seen by its own means that the operation has run.
  void land(Id operation);
  void forget(ByteRange bytes);
  /// Tells the listener how busy these bytes are, whether or not that has changed.
  void announce(ByteRange bytes) const;

  /// The latest operation in flight that may write this byte, or `none`.
  Id writer_of(std::uint64_t address) const;
  bool is_busy(std::uint64_t address) const;
  /// Whether work has used bytes whose pages cannot be protected.
  bool left_some_out() const { return left_some_out_; }

 private:
  struct Claim {
    Id node = none;
    Id stream = none;
    host::Busy busy;

    bool operator==(const Claim&) const = default;
  };
  using Claims = std::vector<Claim>;

  bool is_watched(const MemoryMap::Entry* entry) const;
  void claim_for(Id node);
  void add(ByteRange bytes, const Claim& claim);
  void add_guess(ByteRange buffer, const Claim& claim);
  void release(Id node);
  void land_nodes(std::vector<Id> nodes);
  void change(model::RangeMap<Claims>& map, ByteRange bytes,
              const std::function<void(Claims&)>& edit);
  void for_each_write(Id node, const std::function<void(ByteRange)>& visit) const;

  const Trace& trace_;
  const MemoryMap& memory_;
  bool with_managed_;
  Listener& listener_;

  model::OrderBuilder order_{trace_};
  std::vector<bool> landed_;           ///< by node
  std::unordered_map<Id, Id> flying_;  ///< operation to node
  model::RangeMap<Claims> claims_;
  std::unordered_map<Id, std::vector<ByteRange>> claimed_;  ///< by node
  /// Whole buffers that kernels may touch. Kept apart, so that a launch costs the same however many
  /// pieces of its buffers are claimed.
  model::RangeMap<Claims> guesses_;
  std::unordered_map<Id, std::vector<ByteRange>> guessed_;
  bool left_some_out_ = false;
};

}  // namespace overlab::record
