#pragma once

#include <array>
#include <deque>
#include <map>
#include <unordered_map>

#include "capture/record/memory_map.h"
#include "model/trace/trace.h"

namespace overlab::record {

/// Notices the host writing to pinned memory that an upload reads. Plain stores make no call, so
/// the only way to see them is to look. Whether a change came too soon is for analysis to say.
class Watches {
 public:
  explicit Watches(const MemoryMap& memory) : memory_(memory) {}

  void enable(bool on);
  /// Starts watching the sources of a call's uploads. Stops watching what its operations write,
  /// and uploads that it plainly waited for, since every call looks at every watch.
  void observe(const Call& call, const std::vector<Operation>& operations);
  /// An operation can start before its call returns, and another thread may look meanwhile. So a
  /// copy's or a memset's target is given up as its call begins, and other submissions pause all
  /// looking.
  void expect_writes(const Call& call, const Operation& operation);
  void pause() { ++pauses_; }
  void resume() { --pauses_; }
  void forget(std::uint64_t address, std::uint64_t end);
  void forget_all() { watches_.clear(); }

  /// A host function may write anywhere, in its stream's order, so nothing is watched across one.
  void host_function_begins();
  void host_function_ends() { --host_functions_; }

  /// The parts that changed, as writes. Their sources are watched no longer.
  std::vector<Access> changes();

 private:
  static constexpr std::size_t samples = 64;
  static constexpr std::size_t most_watches = 48;

  using Samples = std::array<std::uint32_t, samples>;
  /// A place in a stream.
  struct Mark {
    Id stream = none;
    std::uint64_t uploads = 0;  ///< watched up to there, on any stream
  };
  struct Watch {
    Access source;
    Mark mark;
    Id device = 0;
    bool registered = false;  ///< the program can unmap it without telling CUDA
    std::array<std::uint64_t, samples> addresses{};
    Samples seen{};

    Samples sample() const;
  };

  void watch(const Operation& upload);
  void note_device_write(std::uint64_t address, std::uint64_t end);
  void forget_up_to(Mark mark);

  const MemoryMap& memory_;
  bool on_ = false;
  int host_functions_ = 0;
  int pauses_ = 0;
  std::uint64_t uploads_ = 0;
  std::deque<Watch> watches_;
  std::unordered_map<Id, Mark> events_;
  /// Pinned memory that the device was told to write, which may change at any moment: end by start.
  std::map<std::uint64_t, std::uint64_t> device_writes_;
};

}  // namespace overlab::record
