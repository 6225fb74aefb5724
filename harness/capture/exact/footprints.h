#pragma once

#include <map>
#include <mutex>

#include "capture/exact/ring_reader.h"
#include "capture/record/recorder.h"

namespace overlab::exact {

/// Gives the recorder's operations their footprints as those arrive from the devices. Any thread
/// may call it, but not while holding the recorder's lock. It makes no CUDA call.
class Footprints {
 public:
  explicit Footprints(record::Recorder& recorder) : recorder_(recorder) {}

  /// The ring must stay.
  void add_ring(Ring& ring);
  void add_allocation(std::uint64_t address, std::uint64_t size, Memory memory);
  /// The trace gets only the variables that are used, since libraries have thousands.
  void add_variable(Variable variable, Memory memory, bool constant);
  /// A copy has named the variable at this address.
  void copy_variable(std::uint64_t address);

  /// Returns the number of the collection that is to bring these operations' bytes. The first has
  /// the tag `first`, and so on; `none` is a launch that no operation stands for.
  unsigned expect(Tag first, std::vector<Id> operations);
  /// That collection could not be started.
  void cancel(unsigned collection);
  /// Takes in what has arrived. Returns whether more is expected.
  bool read();

 private:
  struct Expected {
    Tag first = 0;
    std::vector<Id> operations;
    std::uint64_t version = 0;  ///< of the regions
  };
  struct KnownVariable {
    Variable variable;
    bool constant = false;
    bool in_trace = false;
  };

  void finish(Collection collection);
  void use_variable(Id id);
  void add_limit(const std::string& sentence);

  record::Recorder& recorder_;
  std::mutex mutex_;
  std::vector<RingReader> rings_;
  Regions regions_;
  std::vector<KnownVariable> variables_;
  std::map<unsigned, Expected> expected_;
  unsigned collections_ = 0;
};

}  // namespace overlab::exact
