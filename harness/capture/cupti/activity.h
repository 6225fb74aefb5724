#pragma once

#include <cupti.h>

#include <mutex>

#include "capture/record/timings.h"

namespace overlab::record {

/// Throws MachineError, saying what could not be done.
void require(CUptiResult result, std::string_view what);

/// Collects CUPTI's records of kernels, copies and memsets.
class Activity {
 public:
  struct Batch {
    std::vector<Timing> timings;
    std::vector<PagesMoved> migrations;
    std::uint64_t dropped = 0;
  };

  explicit Activity(Nanos epoch);
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

  /// What has arrived since the last time. Forcing gives up the times of work still in flight.
  Batch take(bool forced);

  /// Asks for the page migrations of managed memory too, and says whether CUPTI can give them here.
  /// The driver must have started.
  static bool watch_migrations();

  /// Instantiating a graph clones its nodes, and records name the clones.
  void note_clone(CUgraphNode clone, CUgraphNode original);
  static std::uint64_t tag_of(CUgraphNode node);

 private:
  static void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most);
  static void CUPTIAPI read_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                                   std::size_t used);
  void read(const CUpti_Activity& record);
  void add_migration(const CUpti_ActivityUnifiedMemoryCounter2& record);
  void add(Timing timing, const auto& record);

  Nanos epoch_;
  /// Its own lock, because CUPTI calls in here while it or the driver holds theirs.
  std::mutex mutex_;
  Batch batch_;
  std::unordered_map<std::uint64_t, std::uint64_t> originals_;
  /// CUPTI asks for a buffer inside a call, and touching a new one's pages would slow that call.
  std::vector<std::unique_ptr<std::uint8_t[]>> spare_;
  std::mutex spare_mutex_;
};

}  // namespace overlab::record
