#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/files.h"
#include "model/trace/trace.h"

// Each traced process logs every change to its trace into a file that it has mapped, so that what
// was recorded outlives a crash, _exit or SIGKILL. Rows are kept as they lie in memory: a journal
// is read by the build that wrote it, and then deleted.
namespace overlab::inject {

/// The folder for journals, and the CLOCK_MONOTONIC time from which they all count.
inline constexpr const char* folder_variable = "OVERLAB_TRACE_FOLDER";
inline constexpr const char* epoch_variable = "OVERLAB_TRACE_EPOCH";

enum class Entry : char {
  end,  ///< the zeros that follow the last whole entry
  name,
  site,
  stream,
  device,
  limit,
  call,  ///< with its operations
  operation,
  dropped,
  problem,
  origin,
  fault,
  exact,
  variable,
  range,
  migration,
};

/// Not thread-safe. When the disk is full it says so in the journal, and writes no more.
class JournalWriter {
 public:
  /// Makes a new file in the folder. Throws MachineError.
  explicit JournalWriter(const fs::path& folder);
  JournalWriter(const JournalWriter&) = delete;
  JournalWriter& operator=(const JournalWriter&) = delete;
  ~JournalWriter();

  /// Logs the rows that the small tables have gained, and this call or operation unless `none`.
  void log(const Trace& trace, Id call, Id operation);
  /// Why this process could not be recorded.
  void log_problem(std::string_view text);

 private:
  void log_rows(Entry entry, const auto& rows, std::size_t& logged);
  void commit(Entry entry);
  bool make_room(std::size_t bytes);

  Descriptor file_;
  char* window_ = nullptr;
  std::size_t window_start_ = 0;
  std::size_t window_size_ = 0;
  std::size_t written_ = 0;
  bool full_ = false;
  std::string bytes_;
  std::size_t names_ = 0, sites_ = 0, streams_ = 0, devices_ = 0, limits_ = 0;
  std::size_t variables_ = 0;
  std::size_t ranges_ = 0, migrations_ = 0;
  std::uint64_t dropped_ = 0;
  Origin origin_ = Origin::gpu;
  bool exact_ = false;
  bool has_fault_ = false;
};

/// Throws MachineError when the program has damaged it.
Trace read_journal(const fs::path& path);

/// One trace of all the processes, numbered as they first called CUDA, their calls interleaved. An
/// event that they share is one event.
Trace merge_processes(std::vector<Trace> processes);

}  // namespace overlab::inject
