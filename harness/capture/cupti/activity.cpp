#include "capture/cupti/activity.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/error.h"
#include "capture/callbacks/call_feed.h"

namespace overlab::record {
namespace {

#if CUPTI_API_VERSION >= 130000
using KernelRecord = CUpti_ActivityKernel10;
#else
using KernelRecord = CUpti_ActivityKernel9;
#endif
#if CUPTI_API_VERSION >= 26
using CopyRecord = CUpti_ActivityMemcpy6;
#else
using CopyRecord = CUpti_ActivityMemcpy5;
#endif

// CUPTI_ACTIVITY_KIND_KERNEL would make kernels take turns.
constexpr CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                        CUPTI_ACTIVITY_KIND_MEMSET};
constexpr std::size_t buffer_size = std::size_t{1} << 18;

/// CUPTI's buffer callbacks take no argument of ours.
std::atomic<Activity*> collector = nullptr;

/// The CUPTI that runs may be older than its headers were, and its records then end sooner.
[[maybe_unused]] bool counts_copies() {
  static const bool counts = [] {
    std::uint32_t version = 0;
    return cuptiGetVersion(&version) == CUPTI_SUCCESS && version >= 26;
  }();
  return counts;
}

}  // namespace

void require(CUptiResult result, std::string_view what) {
  if (result == CUPTI_SUCCESS) return;
  const char* name = "an unknown error";
  cuptiGetResultString(result, &name);
  std::string message = "CUPTI could not " + std::string(what) + ": " + name;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    message += "; another profiler or debugger is attached, and only one can be";
  }
  throw MachineError(message);
}

Activity::Activity(Nanos epoch) : epoch_(epoch) {
  const auto clock = [] { return static_cast<std::uint64_t>(monotonic_time()); };
  require(cuptiActivityRegisterTimestampCallback(clock), "take our clock");
  require(cuptiActivityRegisterCallbacks(give_buffer, read_buffer), "take our buffers");
  for (const auto kind : kinds) require(cuptiActivityEnable(kind), "record the device's work");
  spare_.emplace_back(new std::uint8_t[buffer_size]());
  collector = this;
}

Activity::~Activity() {
  for (const auto kind : kinds) cuptiActivityDisable(kind);
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  collector = nullptr;
}

Activity::Batch Activity::take(bool forced) {
  cuptiActivityFlushAll(forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  std::size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped);
  const std::lock_guard lock(mutex_);
  batch_.dropped += dropped;
  return std::exchange(batch_, {});
}

bool Activity::watch_migrations() {
  static const bool watching = [] {
    constexpr auto scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES;
    CUpti_ActivityUnifiedMemoryCounterConfig counters[] = {
        {scope, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, 0, 1},
        {scope, CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH, 0, 1}};
    return cuptiActivityConfigureUnifiedMemoryCounter(counters, 2) == CUPTI_SUCCESS &&
           cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) == CUPTI_SUCCESS;
  }();
  return watching;
}

void Activity::note_clone(CUgraphNode clone, CUgraphNode original) {
  const std::uint64_t tag = tag_of(clone);
  std::uint64_t first = tag_of(original);
  const std::lock_guard lock(mutex_);
  if (const auto earlier = originals_.find(first); earlier != originals_.end()) {
    first = earlier->second;
  }
  originals_[tag] = first;
}

std::uint64_t Activity::tag_of(CUgraphNode node) {
  std::uint64_t tag = 0;
  cuptiGetGraphNodeId(node, &tag);
  return tag;
}

void Activity::give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most) {
  std::unique_ptr<std::uint8_t[]> bytes;
  if (Activity* self = collector) {
    const std::lock_guard lock(self->spare_mutex_);
    if (!self->spare_.empty()) {
      bytes = std::move(self->spare_.back());
      self->spare_.pop_back();
    }
  }
  *buffer = bytes ? bytes.release() : new std::uint8_t[buffer_size];
  *size = buffer_size;
  *most = 0;
}

void Activity::add(Timing timing, const auto& record) {
  if (record.start == 0 || record.end < record.start) return;  // not collected
  const std::uint64_t node = record.graphNodeId;
  const auto original = originals_.find(node);
  timing.node = original == originals_.end() ? node : original->second;
  if constexpr (requires { record.copyCount; }) {
    if (counts_copies()) timing.copies = std::max<std::uint64_t>(record.copyCount, 1);
  }
  timing.correlation = record.correlationId;
  timing.start = static_cast<Nanos>(record.start) - epoch_;
  timing.end = static_cast<Nanos>(record.end) - epoch_;
  batch_.timings.push_back(timing);
}

/// Later versions of the record only add fields at its end.
void Activity::add_migration(const CUpti_ActivityUnifiedMemoryCounter2& record) {
  const bool to_device =
      record.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
  const Migration migration{
      .to_device = to_device,
      .prefetched = record.flags == CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_USER,
      .device = to_device ? record.dstId : record.srcId,
      .bytes = record.value,
      .start = static_cast<Nanos>(record.start) - epoch_,
      .end = static_cast<Nanos>(record.end) - epoch_};
  constexpr Id most_devices = 1024;
  const bool on_our_clock = 0 <= migration.start && migration.start <= migration.end &&
                            migration.end < 2 * (monotonic_time() - epoch_);
  if (on_our_clock && migration.device < most_devices) {
    batch_.migrations.push_back({migration, record.address});
  } else {
    ++batch_.dropped;
  }
}

void Activity::read(const CUpti_Activity& record) {
  const void* bytes = &record;
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    // CUPTI keeps the names for as long as the process lives.
    const auto& kernel = *static_cast<const KernelRecord*>(bytes);
    add({.kind = Timing::Kind::kernel, .symbol = kernel.name != nullptr ? kernel.name : ""},
        kernel);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *static_cast<const CopyRecord*>(bytes);
    add({.kind = Timing::Kind::copy, .bytes = copy.bytes}, copy);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    const auto& copy = *static_cast<const CUpti_ActivityMemcpyPtoP4*>(bytes);
    add({.kind = Timing::Kind::copy, .bytes = copy.bytes}, copy);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = *static_cast<const CUpti_ActivityMemset4*>(bytes);
    add({.kind = Timing::Kind::memset, .bytes = fill.bytes}, fill);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) {
    add_migration(*static_cast<const CUpti_ActivityUnifiedMemoryCounter2*>(bytes));
  }
}

void Activity::read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                           std::size_t /*size*/, std::size_t used) {
  std::unique_ptr<std::uint8_t[]> bytes(buffer);
  Activity* self = collector;
  if (self == nullptr) return;
  const std::lock_guard lock(self->mutex_);
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) self->read(*record);
  const std::lock_guard spare_lock(self->spare_mutex_);
  self->spare_.push_back(std::move(bytes));
}

}  // namespace overlab::record
