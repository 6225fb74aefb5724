#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "capture/ledger/ledger.h"
#include "sim/ptx/launch.h"
#include "sim/runtime/memory_map.h"
#include "sim/runtime/work.h"

namespace overlab::sim {

/// Keeps a graded program's ledger as its work is carried out. The runtime's lock guards it.
class Bookkeeper {
 public:
  /// `spoiled` are operations whose results the host is not to get.
  Bookkeeper(ledger::Writer& ledger, std::set<Id> spoiled)
      : ledger_(ledger), spoiled_(std::move(spoiled)) {}

  /// A copy or a memset has run. `row` is its operation in the recorder's trace.
  void moved(Id row, const Work& work);

  /// The kernel that is running is about to touch this block for the first time.
  void touching(const Block& block);

  /// That kernel has run to its end.
  void launched(Id row, const OwnKernel& kernel, const ptx::Launch& launch,
                std::uint64_t instructions, std::span<const Access> accesses);

 private:
  void add_kernel_input(Id row, const Access& read, std::span<const Access> accesses);
  void add_result(Id row, const Access& written);
  Id code_of(Binary& binary);

  ledger::Writer& ledger_;
  std::set<Id> spoiled_;
  std::map<const Binary*, Id> codes_;
  // Of the kernel that is running:
  std::vector<ByteRange> allocations_;
  std::map<std::uint64_t, std::string> small_blocks_;  ///< of the host's, as they were
};

}  // namespace overlab::sim
