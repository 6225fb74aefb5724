#include <fcntl.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "capture/inject/journal.h"
#include "capture/inject/journal_fields.h"

namespace overlab::inject {
namespace {

constexpr std::size_t window_step = std::size_t{1} << 20;
constexpr std::string_view disk_full =
    "the disk that holds $TMPDIR filled up, so the rest of the program was not recorded";
/// Always kept free, for the entry that says so.
constexpr std::size_t spare = 256;

template <typename Type>
void put(std::string& bytes, const Type& value) {
  if constexpr (std::is_trivially_copyable_v<Type>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (std::is_same_v<Type, RowMask>) {
    put(bytes, std::vector(value.words().begin(), value.words().end()));
  } else if constexpr (Sequence<Type>) {
    put(bytes, static_cast<Id>(value.size()));
    for (const auto& item : value) put(bytes, item);
  } else {
    visit_fields(value, [&](const auto&... fields) { (put(bytes, fields), ...); });
  }
}

}  // namespace

JournalWriter::JournalWriter(const fs::path& folder) {
  std::string path = folder / "process-XXXXXX";
  file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
  if (!file_ || !make_room(0)) {
    throw MachineError("cannot write to " + folder.string() + ": " + std::strerror(errno));
  }
}

JournalWriter::~JournalWriter() { munmap(window_, window_size_); }

void JournalWriter::log_rows(Entry entry, const auto& rows, std::size_t& logged) {
  for (; logged < rows.size(); ++logged) {
    put(bytes_, rows[logged]);
    commit(entry);
  }
}

void JournalWriter::log(const Trace& trace, Id call, Id operation) {
  log_rows(Entry::name, trace.names, names_);
  log_rows(Entry::site, trace.sites, sites_);
  log_rows(Entry::stream, trace.streams, streams_);
  log_rows(Entry::device, trace.devices, devices_);
  log_rows(Entry::limit, trace.limits, limits_);
  log_rows(Entry::variable, trace.variables, variables_);
  if (exact_ != trace.exact) {
    put(bytes_, exact_ = trace.exact);
    commit(Entry::exact);
  }
  log_rows(Entry::range, trace.ranges, ranges_);
  log_rows(Entry::migration, trace.migrations, migrations_);
  if (dropped_ != trace.dropped_records) {
    put(bytes_, dropped_ = trace.dropped_records);
    commit(Entry::dropped);
  }
  if (origin_ != trace.origin) {
    put(bytes_, origin_ = trace.origin);
    commit(Entry::origin);
  }
  if (trace.fault && !has_fault_) {
    has_fault_ = true;
    put(bytes_, *trace.fault);
    commit(Entry::fault);
  }
  if (call != none) {
    const Call& row = trace.calls[call];
    put(bytes_, call);
    put(bytes_, row);
    for (Id index = 0; index < row.operation_count; ++index) {
      put(bytes_, trace.operations[row.first_operation + index]);
    }
    commit(Entry::call);
  }
  if (operation != none) {
    put(bytes_, operation);
    put(bytes_, trace.operations[operation]);
    commit(Entry::operation);
  }
}

void JournalWriter::log_problem(std::string_view text) {
  put(bytes_, std::string(text));
  commit(Entry::problem);
}

void JournalWriter::commit(Entry entry) {
  if (!full_) {
    if (!make_room(bytes_.size())) {
      full_ = true;
      bytes_.clear();
      put(bytes_, std::string(disk_full));
      entry = Entry::problem;
    }
    // The kind goes in last, in one byte, so that an entry is there whole or not at all.
    char* place = window_ + (written_ - window_start_);
    bytes_.copy(place + 1, bytes_.size());
    std::atomic_ref(*place).store(static_cast<char>(entry), std::memory_order_release);
    written_ += 1 + bytes_.size();
  }
  bytes_.clear();
}

bool JournalWriter::make_room(std::size_t bytes) {
  if (written_ + bytes + spare <= window_start_ + window_size_) return true;
  const std::size_t start = written_ / getpagesize() * getpagesize();
  const std::size_t size = written_ - start + bytes + window_step;
  // Without the blocks, a store into the mapping would kill the program.
  errno = posix_fallocate(file_.get(), static_cast<off_t>(start), static_cast<off_t>(size));
  if (errno != 0) return false;
  void* window = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file_.get(),
                      static_cast<off_t>(start));
  if (window == MAP_FAILED) return false;
  if (window_ != nullptr) munmap(window_, window_size_);
  window_ = static_cast<char*>(window);
  window_start_ = start;
  window_size_ = size;
  return true;
}

}  // namespace overlab::inject
