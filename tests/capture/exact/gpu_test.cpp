// What the Sanitizer API measured on a real GPU. Every check runs on the stored traces, and where
// there is a GPU also on new ones.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/sandbox/process.h"
#include "base/text.h"
#include "judge/analysis.h"
#include "model/allocation_table.h"
#include "model/footprint.h"
#include "model/format/file.h"
#include "support/cuda_parts.h"
#include "support/paths.h"
#include "support/text.h"

namespace overlab {
namespace {

using Lines = std::vector<std::string>;

fs::path programs() { return test::source_dir() / "tests/programs"; }

/// "write B2 0-16 32-48" for each kind of access and buffer. A variable goes by its name, and an
/// allocation by its turn.
std::string bytes_of(const Operation& kernel, const model::AllocationTable<Variable>& buffers) {
  std::map<std::string, std::map<std::uint64_t, std::uint64_t>> runs;
  for (const Access& access : kernel.accesses) {
    const Variable& buffer = *buffers.find(access.address);
    constexpr std::array kinds{"read ", "write ", "atomic "};
    auto& ends = runs[kinds.at(static_cast<std::size_t>(access.kind)) + buffer.name];
    model::for_each_run(access, [&](ByteRange run) {
      ends[run.begin - buffer.address] = run.end - buffer.address;
    });
  }
  std::string text;
  for (const auto& [what, ends] : runs) {
    text += ", " + what;
    for (auto run = ends.begin(); run != ends.end();) {
      auto [begin, end] = *run;
      while (++run != ends.end() && run->first == end) end = run->second;
      text += fmt::format(" {}-{}", begin, end);
    }
  }
  return text;
}

/// A line for each kernel.
Lines footprints_of(const Trace& trace) {
  model::AllocationTable<Variable> buffers;
  for (const Variable& variable : trace.variables) buffers.add(variable);
  int allocations = 0;
  Lines lines;
  for (const Call& call : trace.calls) {
    if (call.kind == CallKind::allocate || call.kind == CallKind::allocate_async) {
      buffers.add({fmt::format("B{}", allocations++), call.address, call.size});
    }
    for (Id index = 0; index < call.operation_count; ++index) {
      const Operation& kernel = trace.operations[call.first_operation + index];
      if (kernel.kind != OperationKind::kernel) continue;
      lines.push_back(std::string(trace.name(kernel.name)) +
                      (kernel.is_guessed() ? " is guessed" : bytes_of(kernel, buffers)));
    }
  }
  return lines;
}

Lines races_of(const Trace& trace) {
  Lines races;
  for (const Finding& finding : analyze(trace).findings) {
    if (finding.code == Code::race) races.push_back(finding.message);
  }
  return races;
}

void check_against_the_simulator(const fs::path& traces) {
  const TempDir work;
  const fs::path source = programs() / "exact/footprints.cu";
  const sandbox::Outcome outcome = sandbox::run(
      {.argv = {test::program(), "run", source, "--backend", "sim", "-o", work.path() / "t.json"},
       .environment = {{"OVERLAB_CACHE", work.path()}}});
  ASSERT_TRUE(outcome.succeeded()) << outcome.output;
  const Trace gpu = load_trace(traces / "footprints.json.gz");
  EXPECT_EQ(gpu.sources.at("exact/footprints.cu"), read_file(source));
  EXPECT_EQ(gpu.limits, Lines());
  EXPECT_TRUE(std::ranges::all_of(gpu.operations, &Operation::timed));

  const Lines measured = footprints_of(gpu);
  const Lines simulated = footprints_of(load_trace(work.path() / "t.json"));
  ASSERT_EQ(measured.size(), 42U);
  ASSERT_EQ(simulated.size(), measured.size());
  for (std::size_t index = 0; index < measured.size(); ++index) {
    EXPECT_TRUE(measured[index] == simulated[index]) << measured[index].substr(0, 200) << "\n"
                                                     << simulated[index].substr(0, 200);
  }
}

void check_instructions(const Trace& trace) {
  const Lines lines = footprints_of(trace);
  ASSERT_EQ(lines.size(), 6U);
  // An older GPU has neither kind of copy, and an older API does not see the second.
  if (lines[0] != "async_copy") {
    EXPECT_EQ(lines[0], "async_copy, read B0 0-512");
  }
  if (contains(trace.devices.at(0).name, "NVIDIA H") && !lines[1].ends_with("guessed")) {
    EXPECT_EQ(lines[1], "bulk_copies, atomic B0 4096-4352, read B0 0-1024, write B0 2048-2560");
  }
  EXPECT_EQ(Lines(lines.begin() + 2, lines.end()),
            (Lines{"fetch_texture is guessed", "whole_grid, read B0 0-32, write B0 0-32 4000-4032",
                   "use_heap, write B0 0-4", "use_heap, write B0 4-8"}));
  EXPECT_HAS(join(trace.limits, " "), "fetch_texture");
  EXPECT_EQ(races_of(trace), Lines());
}

void check_threads(const Trace& trace) {
  Lines expected;
  for (std::size_t first = 0; first < 16 << 20; first += 4 << 20) {
    for (std::size_t turn = 1; turn <= 20; ++turn) {
      expected.push_back(fmt::format("fill, write B0 {}-{}", first, first + 4000 * turn));
    }
  }
  EXPECT_TRUE(std::ranges::is_permutation(footprints_of(trace), expected));
  EXPECT_TRUE(std::ranges::all_of(trace.operations, &Operation::timed));
  EXPECT_EQ(trace.limits, Lines());
  EXPECT_EQ(races_of(trace), Lines());
}

void check_hardware(const fs::path& traces) {
  const auto load = [&](const std::string& scene) {
    Trace trace = load_trace(traces / ("hardware-" + scene + ".json.gz"));
    EXPECT_TRUE(trace.exact) << scene;
    EXPECT_EQ(trace.program->exit_code, 0) << scene;
    EXPECT_EQ(std::ranges::count(trace.calls, Outcome::failed, &Call::outcome), 0) << scene;
    return trace;
  };
  check_instructions(load("instructions"));
  check_threads(load("threads"));
  EXPECT_EQ(footprints_of(load("mapped")),
            (Lines{"fill, write B0 0-4000", "fill, write B1 0-2000"}));
  EXPECT_EQ(footprints_of(load("reset")),
            (Lines{"fill, write B0 0-4000", "fill, write B1 0-4194304"}));
  EXPECT_EQ(footprints_of(load("waiting")), (Lines{"hand_over, atomic B0 0-8, write B0 8-12",
                                                   "hand_over, atomic B0 0-8, write B0 12-16",
                                                   "hand_over, atomic B1 0-8, write B0 16-20"}));
  const Finding race = analyze(load("waiting")).findings.at(0);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "cannot see that order", race.detail);
  const Trace library = load("library");
  EXPECT_TRUE(std::ranges::none_of(library.operations, &Operation::is_guessed));
  EXPECT_EQ(races_of(library).size(), 1U);
}

bool can_measure() {
  return (fs::exists("/dev/nvidiactl") || fs::exists("/dev/dxg")) &&
         fs::exists(overlab::test::cuda_parts() / "exact");
}

TEST(StoredExactTraces, TheSimulatorMeasuresTheSameBytes) {
  check_against_the_simulator(programs() / "traces");
}

TEST(StoredExactTraces, WhatOnlyAGpuRunsIsMeasuredOrNamed) {
  check_hardware(programs() / "traces");
}

TEST(Gpu, NewExactTracesPassTheSameChecks) {
  if (!can_measure()) GTEST_SKIP() << "there is no GPU, or no Sanitizer API";
  const TempDir traces;
  const sandbox::Outcome outcome =
      sandbox::run({.argv = {programs() / "record.sh", test::program(), traces.path(),
                             "exact/footprints.cu", "exact/hardware.cu"}});
  ASSERT_TRUE(outcome.succeeded()) << outcome.output;
  check_against_the_simulator(traces.path());
  check_hardware(traces.path());
}

TEST(Gpu, AMissingWaitStreamInPyTorchIsFound) {
  if (!can_measure()) GTEST_SKIP() << "there is no GPU, or no Sanitizer API";
  if (!sandbox::run({.argv = {"sh", "-c", "python3 -c 'import torch'"}}).succeeded()) {
    GTEST_SKIP() << "there is no PyTorch";
  }
  const auto gate = [](const std::string& argument) {
    return sandbox::run({.argv = {test::program(), "trace", "--exact", "--fail-on", "race", "--",
                                  "python3", programs() / "exact/side-stream.py", argument}})
        .code;
  };
  EXPECT_EQ(gate("wrong"), 1);
  EXPECT_EQ(gate("fixed"), 0);
}

}  // namespace
}  // namespace overlab
