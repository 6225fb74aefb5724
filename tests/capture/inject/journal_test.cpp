#include "capture/inject/journal.h"

#include <sys/wait.h>

#include <csignal>

#include "base/error.h"
#include "capture/record/program.h"

namespace overlab::inject {
namespace {

/// Uploads many times on a stream of its own, each call `step` after the last.
Trace record_uploads(JournalWriter& journal, int count, Nanos step) {
  Nanos time = 0;
  record::Recorder recorder(
      {.clock = [&] { return time += step; },
       .changed = [&](const Trace& trace, Id call, Id one) { journal.log(trace, call, one); }});
  auto* stream = reinterpret_cast<cudaStream_t>(&time);
  const cudaStreamCreate_v3020_params create{&stream};
  recorder.enter("cudaStreamCreate", &create);
  recorder.exit(0);
  const cudaMemcpyAsync_v3020_params upload{&count, &step, 4, cudaMemcpyHostToDevice, stream};
  for (int index = 0; index < count; ++index) {
    recorder.enter("cudaMemcpyAsync", &upload);
    recorder.exit(0);
  }
  return *recorder.lock();
}

Trace read_only_journal(const TempDir& folder) {
  return read_journal(fs::directory_iterator(folder.path())->path());
}

TEST(Journal, HoldsTheWholeTraceAndItsLaterTimes) {
  const TempDir folder;
  JournalWriter journal(folder.path());
  Trace trace = record_uploads(journal, 10000, 1);
  trace.operations[7].timed = true;
  trace.operations[7].end = 99;
  trace.operations[7].priority = -1;
  trace.operations[7].source_device = trace.operations[7].target_device = 0;
  trace.operations[7].source_order = SourceOrder::any;
  trace.devices.push_back({"A made-up GPU", "GPU-1", 1, false, 4});
  trace.dropped_records = 3;
  trace.exact = true;
  trace.variables.push_back({"total", 4096, 8});
  trace.ranges.push_back({"uploads", 1, 9});
  trace.migrations.push_back({.to_device = true, .bytes = 4096, .start = 5, .end = 9});
  journal.log(trace, none, 7);
  EXPECT_TRUE(encode_trace(read_only_journal(folder)) == encode_trace(trace));
}

TEST(Journal, OutlivesAKilledProcess) {
  const TempDir folder;
  if (const pid_t child = fork(); child != 0) {
    waitpid(child, nullptr, 0);
  } else {
    JournalWriter journal(folder.path());
    record_uploads(journal, 3, 1);
    std::raise(SIGKILL);
  }
  EXPECT_EQ(read_only_journal(folder).operations.size(), 3U);
}

TEST(Journal, DamageIsReported) {
  const TempDir folder;
  write_file(folder.path() / "journal", std::string(1, static_cast<char>(Entry::call)) + "damaged");
  EXPECT_THROW(read_only_journal(folder), MachineError);
}

TEST(Journal, ProcessesAreInterleavedAndKeptApart) {
  const TempDir folder;
  JournalWriter first(folder.path());
  JournalWriter second(folder.path());
  std::vector<Trace> parts{record_uploads(second, 2, 15), {}, record_uploads(first, 3, 10)};
  parts[2].devices = {{.uuid = "GPU-a"}, {.uuid = "GPU-b"}};
  parts[0].devices = {{.uuid = "GPU-b"}};
  const Trace whole = merge_processes(parts);
  validate_trace(whole, "the merged trace");

  std::vector<Id> processes;
  for (const Call& call : whole.calls) processes.push_back(call.process);
  EXPECT_EQ(processes, (std::vector<Id>{0, 1, 0, 1, 0, 0, 1}));
  const Call& last = whole.calls.back();
  const Operation& upload = whole.operations.at(last.first_operation);
  EXPECT_EQ(whole.name(last.name), "cudaMemcpyAsync");
  EXPECT_EQ(std::tuple(last.thread, last.stream, upload.device), std::tuple(1U, 1U, 1U));
  EXPECT_EQ(upload.accesses[0].address >> 52, 1U);
  EXPECT_EQ(whole.devices.size(), 2U);
}

TEST(Journal, AnEventThatProcessesShareIsOneEvent) {
  const auto process = [](CallKind end, std::uint64_t digest, Nanos time) {
    return Trace{.calls = {{.kind = end, .event = 0, .size = digest, .start = time},
                           {.kind = CallKind::event_sync, .event = 0, .start = time + 10}}};
  };
  const Trace whole = merge_processes({process(CallKind::event_export, 77, 0),
                                       process(CallKind::event_import, 77, 1),
                                       process(CallKind::event_import, 78, 2)});
  std::vector<Id> events;
  for (const Call& call : whole.calls) events.push_back(call.event);
  EXPECT_EQ(events, (std::vector<Id>{0, 0, 2, 0, 0, 2}));
}

}  // namespace
}  // namespace overlab::inject
