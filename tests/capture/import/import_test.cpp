#include "capture/import/import.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/format/file.h"
#include "model/format/input.h"
#include "support/paths.h"
#include "support/samples/database.h"
#include "support/samples/pipeline.h"

namespace overlab {
namespace {

/// A slice of a PyTorch profile; `pid` and `args` are JSON.
std::string slice(std::string_view category, std::string_view name, std::string_view pid,
                  std::int64_t start, std::string_view args) {
  return fmt::format(
      R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": 0, "ts": {}, "dur": 5, )"
      R"("args": {{{}}}}})",
      category, name, pid, start, args);
}

std::string profile(const std::vector<std::string>& slices) {
  return "{\"traceEvents\": [\n" + join(slices, ",\n") + "\n]}";
}

class Import : public testing::Test {
 protected:
  static std::string sample(const char* name) {
    return read_file(test::source_dir() / "tests/support/samples" / name);
  }

  std::string nsight(const std::string& changes = "") {
    const fs::path path = folder_.path() / "made.sqlite";
    fs::remove(path);
    samples::run_sql(path, sample("nsight-2022.sql") + changes);
    return read_file(path);
  }

  /// A name that ends in .gz gzips the bytes; no other name says anything of them.
  Trace read(std::string_view bytes, const char* name = "file") {
    write_file_by_suffix(folder_.path() / name, bytes);
    Trace trace = import_trace(folder_.path() / name);
    validate_trace(trace, name);
    return trace;
  }

  std::string refusal(std::string_view bytes) {
    try {
      read(bytes);
    } catch (const InputError& error) {
      const std::string message = error.what();
      const std::string path = (folder_.path() / "file").string();
      return message.substr(message.find(path) + path.size());
    }
    return "accepted";
  }

  TempDir folder_;
};

TEST_F(Import, NsightJoinsWithinEachProcess) {
  const Trace trace = read(nsight());
  ASSERT_EQ(trace.calls.size(), 7U);  // without the nested cuLaunchKernel
  ASSERT_EQ(trace.operations.size(), 3U);
  EXPECT_EQ(trace.calls[0].kind, CallKind::blocking_copy);
  EXPECT_EQ(trace.operations[0].host_memory, Memory::pageable);
  EXPECT_EQ(trace.streams[trace.operations[0].stream].kind, StreamKind::legacy);

  EXPECT_EQ(trace.name(trace.calls[1].name), "cudaLaunchKernel");
  const Operation& first = trace.operations[1];
  const Operation& second = trace.operations[2];
  EXPECT_EQ(std::tuple(first.call, first.device, first.narrow), std::tuple(1U, 0U, true));
  EXPECT_EQ(std::tuple(second.call, second.device, second.narrow), std::tuple(6U, 1U, false));
  EXPECT_EQ(trace.streams[first.stream].priority, -1);
  EXPECT_EQ(trace.streams[second.stream].kind, StreamKind::non_blocking);
  EXPECT_EQ(trace.devices.at(1).name, "Another made-up GPU");
  EXPECT_FALSE(trace.has_addresses);
  EXPECT_EQ(encode_trace(trace).find("secret"), std::string::npos);
}

TEST_F(Import, NsightMigrationsAreNoCopiesAndRangesHoldCalls) {
  const Trace trace = read(nsight(R"(
    ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD migrationCause;
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES
      (11000, 12000, 0, 1, 13, NULL, 16777216, 65536, 11, 4, 4, 2),
      (21000, 22000, 0, 1, 13, NULL, 16777216, 4096, 12, 4, 4, 1);
    CREATE TABLE NVTX_EVENTS (start, end, text, textId, domainId);
    INSERT INTO NVTX_EVENTS VALUES (5500, 7050, 'compute', NULL, 0), (5500, 7050, 'own', NULL, 1),
      (5500, NULL, 'a mark', NULL, 0), (900, 5500, NULL, 5, 0);)"));
  EXPECT_EQ(trace.operations.size(), 3U);
  ASSERT_EQ(trace.migrations.size(), 2U);
  EXPECT_TRUE(trace.migrations[0].to_device && !trace.migrations[0].prefetched);
  EXPECT_TRUE(!trace.migrations[1].to_device && trace.migrations[1].prefetched);
  EXPECT_EQ(trace.migrations[0].start - trace.operations[1].start, 1000);
  EXPECT_EQ(join(trace.ranges, ", ",
                 [](const NamedRange& range) {
                   return fmt::format("{} {}-{}", range.name, range.first_call, range.end_call);
                 }),
            "compute 1-2, scale 0-1");
}

TEST_F(Import, NsightReadsOutcomes) {
  const Trace trace = read(nsight(), "file.gz");
  EXPECT_EQ(trace.calls.at(2).outcome, Outcome::not_ready);
  EXPECT_EQ(trace.calls[2].stream, trace.operations.at(1).stream);
  EXPECT_EQ(trace.calls.at(3).size, 0U);  // it returned before the kernel ended
  EXPECT_EQ(trace.name(trace.calls.at(4).error), "cudaErrorInvalidConfiguration");
  EXPECT_GT(trace.calls.at(5).size, 0U);
  EXPECT_EQ(trace.calls[5].returned_before, 7U);
}

TEST_F(Import, NsightWithoutDeviceRowsSaysSo) {
  const Trace trace =
      read(nsight("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY;"));
  EXPECT_EQ(trace.calls.size(), 7U);
  EXPECT_TRUE(trace.limits.at(1).starts_with("It holds calls but no kernels or copies"));
}

TEST_F(Import, NsightNamesTheGraphsThatItDidNotOpen) {
  const std::string table = "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end);";
  EXPECT_EQ(read(nsight(table)).limits, read(nsight()).limits);
  const Trace trace =
      read(nsight(table +
                  "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (1, 2), (3, 4);"
                  "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY;"));
  EXPECT_TRUE(trace.limits.at(1).starts_with("The work of 2 graph runs is missing"));
}

TEST_F(Import, NsightCutDownToFewerColumnsStillJoins) {
  const Trace trace = read(nsight(
      "DROP TABLE StringIds; ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY DROP COLUMN globalPid;"));
  EXPECT_EQ(trace.operations.at(0).kind, OperationKind::upload);
  EXPECT_EQ(trace.operations[0].call, 0U);
}

TEST_F(Import, OneBadTimeSpoilsNoOther) {
  constexpr std::int64_t day = 86'400'000'000;
  const std::string untimed = R"({"ph": "X", "cat": "kernel", "ts": 0, "dur": 0})";
  const std::string no_start = R"({"ph": "X", "cat": "kernel", "dur": 5})";
  const std::string begun = R"({"ph": "X", "cat": "kernel", "ts": 86400000001)";
  for (const std::string& bad :
       {untimed, no_start, begun + "}", begun + R"(, "dur": inf})", begun + R"(, "dur": -4})",
        slice("kernel", "k", "0", 900 * day, "")}) {
    const Trace trace = read(profile(
        {slice("kernel", "k", "0", day, ""), slice("kernel", "k", "0", day + 10, ""), bad}));
    EXPECT_EQ(trace.operations.size(), 3U);
    EXPECT_EQ(std::ranges::count(trace.operations, true, &Operation::timed), 2);
    EXPECT_EQ(std::ranges::max(trace.operations, {}, &Operation::end).end, 15'000);
  }
}

TEST_F(Import, PyTorchNeedNotBeValidJson) {
  const std::pair<std::string_view, std::string_view> names[] = {
      {R"(torch\cuda\utils.py(219): run)", R"(torch\cuda\utils.py(219): run)"},
      {R"({"device": "cpu", "dtype": "f"}(12))", R"({"device": "cpu", "dtype": "f"}(12))"},
      {R"(a 5" disc)", R"(a 5" disc)"},
      {R"(\u0041\"\\)", R"(A"\)"}};
  const std::string_view arguments[] = {R"("Process Group Description": , "bytes": 8)",
                                        R"("x": [inf, -nan, {"y": }], "bytes": 8,)",
                                        R"(, "x": ["say "no"", "C:\Users"], "bytes": 8)"};
  for (const auto& [written, meant] : names) {
    for (const std::string_view args : arguments) {
      // So many that some lie across the blocks in which a file is read.
      std::vector<std::string> slices(5000, slice("kernel", written, "0", 1, args));
      slices.emplace_back();
      const Trace trace = read(profile(slices));
      ASSERT_EQ(trace.operations.size(), 5000U);
      EXPECT_EQ(trace.names, std::vector<std::string>{std::string(meant)});
      EXPECT_EQ(std::ranges::count(trace.operations, 8U, &Operation::amount), 5000);
    }
  }
}

TEST_F(Import, PyTorchOnRocm) {
  const Trace trace = read(profile(
      {slice("cuda_runtime", "hipMemcpyWithStream", "9", 1, R"("correlation": 1)"),
       slice("gpu_memcpy", "CopyHostToDevice", "2", 2, R"("correlation": 1, "stream": "0x5a")"),
       slice("cuda_runtime", "hipDeviceSynchronize", "9", 10, R"("correlation": 2)"),
       slice("gpu_memcpy", "Memcpy DtoH (Device -> Host)", "3", 11, R"("stream": 0)")}));
  EXPECT_EQ(trace.calls.at(0).kind, CallKind::blocking_copy);
  EXPECT_EQ(trace.calls.at(1).kind, CallKind::device_sync);
  EXPECT_EQ(trace.operations.at(0).kind, OperationKind::upload);
  EXPECT_EQ(trace.operations.at(1).kind, OperationKind::download);
  EXPECT_EQ(trace.streams.at(trace.operations[0].stream).device, 2U);
  EXPECT_EQ(trace.streams.at(trace.operations[1].stream).device, 3U);
  EXPECT_TRUE(trace.limits.at(2).starts_with("On ROCm"));
}

TEST_F(Import, MergedRanksAreNotMixedUp) {
  const auto merged = [&](std::string_view second) {
    const std::string_view first = R"("correlation": 1)";
    return read(profile({slice("cuda_runtime", "cudaLaunchKernel", R"("[TP0] 9")", 1, first),
                         slice("kernel", "a", R"("[TP0] 0")", 3, first),
                         slice("cuda_runtime", "cudaLaunchKernel", R"("[TP1] 9")", 2, second),
                         slice("kernel", "b", R"("[TP1] 0")", 4, second)}));
  };
  const Trace apart = merged(R"("correlation": 2)");
  EXPECT_EQ(apart.calls.at(apart.operations.at(1).call).process, 1U);
  EXPECT_EQ(apart.operations[1].device, 1U);

  const Trace clashing = merged(R"("correlation": 1)");
  EXPECT_EQ(clashing.calls.size(), 2U);
  EXPECT_EQ(std::ranges::count(clashing.operations, none, &Operation::call), 2);
  EXPECT_TRUE(clashing.limits.at(3).starts_with("It merges several processes"));
}

TEST_F(Import, PyTorchKeepsNanosecondsAndOrder) {
  const Trace trace = read("\xEF\xBB\xBF" + sample("pytorch.json"), "file.gz");
  ASSERT_EQ(trace.calls.size(), 6U);
  ASSERT_EQ(trace.operations.size(), 4U);
  const Operation& kernel = trace.operations[0];
  const Operation& copy = trace.operations[1];
  EXPECT_EQ(std::pair(kernel.start, kernel.end), std::pair(Nanos{10'122}, Nanos{60'126}));
  EXPECT_TRUE(kernel.narrow);
  EXPECT_EQ(trace.streams[kernel.stream].label, "7");
  EXPECT_EQ(trace.streams[copy.stream].label, "20");
  EXPECT_EQ(copy.kind, OperationKind::download);
  EXPECT_EQ(copy.host_memory, Memory::pageable);
  EXPECT_EQ(copy.end - copy.start, 2000);
  EXPECT_EQ(trace.sites.at(copy.site).frames.at(0).function, "aten::item");

  EXPECT_EQ(trace.calls[1].stream, kernel.stream);
  EXPECT_EQ(trace.calls[2].kind, CallKind::stream_wait);
  EXPECT_EQ(trace.calls[2].event, trace.calls[1].event);
  EXPECT_EQ(trace.calls[3].kind, CallKind::other);  // a query whose answer is unknown
  EXPECT_EQ(trace.calls[5].stream, copy.stream);
  EXPECT_EQ(trace.operations[2].call, none);
  EXPECT_FALSE(trace.operations[3].timed);
  EXPECT_EQ(trace.dropped_records, 1U);
  EXPECT_EQ(trace.devices.at(0).name, "Made-up GPU");
}

TEST_F(Import, OurTraceIsKnownWhateverItsKeyOrder) {
  EXPECT_EQ(read(encode_trace(samples::pipeline()), "file.gz").operations.size(), 24U);
  const std::string sorted =
      R"({"names": [")" + std::string(99, 'x') + R"("], "overlab_trace": 1})";
  EXPECT_EQ(read(sorted).names.size(), 1U);
}

TEST_F(Import, ABadFileIsRefusedWithItsCause) {
  write_file_by_suffix(folder_.path() / "whole.gz", sample("pytorch.json"));
  const std::string gzipped = read_file(folder_.path() / "whole.gz");
  samples::run_sql(folder_.path() / "other.db", "CREATE TABLE recipes (name);");
  samples::run_sql(folder_.path() / "old.nvvp", "CREATE TABLE StringTable (value);");
  write_file_by_suffix(folder_.path() / "twice.gz", gzipped);
  const std::pair<std::string, std::string_view> cases[] = {
      {read_file(folder_.path() / "old.nvvp"), " is from nvprof"},
      {read_file(folder_.path() / "twice.gz"), " is gzipped twice"},
      {std::string(257, 'x') + "ustar", " is a tar archive"},
      {"\n<!DOCTYPE html>", " is a web page"},
      {"", " is empty"},
      {" \n", " is empty"},
      {"Time (%),Total Time (ns)\n", " is not a trace"},
      {std::string(9, '\0'), " is not a trace"},
      {"\177ELF\2", " is a program"},
      {"version https://git-lfs.github.com/spec/v1", " is a Git LFS pointer"},
      {R"({"name": "a package"})", " is JSON, but neither"},
      {R"({"traceEvents": []})", " holds no CUDA activity"},
      {R"({"traceEvents": [{"ph" "X"}]})", " is damaged at byte 23: expected ':'"},
      {"{\"a\":" + std::string(100'000, '['), " is cut off"},
      {sample("pytorch.json").substr(0, 900), " is cut off: its JSON stops after 900 bytes"},
      {gzipped.substr(0, gzipped.size() / 2), " is cut off: its gzip data ends early"},
      {nsight().substr(0, 2000), " is cut off: it has 2000 of "},
      {read_file(folder_.path() / "other.db"), " is an SQLite database, but not an Nsight"},
  };
  for (const auto& [bytes, cause] : cases) EXPECT_EQ(refusal(bytes).substr(0, cause.size()), cause);
}

}  // namespace
}  // namespace overlab
