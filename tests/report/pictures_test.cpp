// What the reports work out in order to draw: chunks, dependencies, changed lines and sweeps.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "example.h"
#include "report/chunks.h"
#include "report/dependencies.h"
#include "report/line_diff.h"
#include "report/sweep.h"

namespace overlab::report {
namespace {

using samples::Mistake;

/// A character for each operation: its chunk, or a dash.
std::string chunk_digits(const Example& example) {
  const Chunks chunks = number_chunks(example.as_trace());
  std::string digits;
  for (Id id = 0; id < example.trace.operations.size(); ++id) {
    digits += chunks.of(id) < 0 ? "-" : std::to_string(chunks.of(id));
  }
  return digits;
}

TEST(Chunks, FollowTheDataWhateverTheStreamsAndBuffers) {
  EXPECT_EQ(chunk_digits(Example({.chunks = 3})), "000111222");
  EXPECT_EQ(chunk_digits(Example({.chunks = 3, .stages = true})), "000111222");
  EXPECT_EQ(chunk_digits(Example({.chunks = 3, .mistake = Mistake::one_buffer})), "000111222");
  EXPECT_EQ(chunk_digits(Example({.chunks = 1})), "---");

  Example breadth_first({.chunks = 3});
  std::ranges::stable_sort(breadth_first.trace.operations, {}, [](const Operation& operation) {
    return operation.kind == OperationKind::upload ? -1 : static_cast<int>(operation.kind);
  });
  EXPECT_EQ(chunk_digits(breadth_first), "012012012");
}

TEST(Chunks, SurviveHalosAndGuessedBytes) {
  Example halo({.chunks = 3});
  Example guessed({.chunks = 3});
  for (const Id kernel : {1, 4, 7}) {
    halo.trace.operations[kernel].accesses[0].address -= 64;
    halo.trace.operations[kernel].accesses[0].size += 128;
    guessed.trace.operations[kernel].provenance = Provenance::guessed;
    for (Access& access : guessed.trace.operations[kernel].accesses) access.size = 1 << 30;
  }
  EXPECT_EQ(chunk_digits(halo), "000111222");
  EXPECT_EQ(chunk_digits(guessed), "000111222");
}

TEST(Chunks, WhatEveryKernelReadsBelongsToNone) {
  Example example({.chunks = 3});
  std::vector<Operation>& operations = example.trace.operations;
  operations[1].accesses[1].address = operations[2].accesses[0].address = 1 << 30;
  for (const Id kernel : {4, 7}) operations[kernel].accesses.push_back(operations[1].accesses[0]);
  EXPECT_EQ(chunk_digits(example), "-00111222");
}

/// As "from>to:tie", where an operation is its letter and number, and a call is its name.
std::vector<std::string> edges_of(const samples::PipelineShape& shape) {
  const Trace trace = samples::pipeline(shape);
  const auto name = [&](Step step) {
    if (step.operation == none)
      return std::string(trace.name(trace.calls[step.call].name).substr(4, 6));
    return "UKD"[step.operation % 3] + std::to_string(step.operation / 3);
  };
  constexpr const char* ties[] = {"", ":event", ":barrier", ":host", ":practice"};
  std::vector<std::string> edges;
  each_dependency(trace, 0, trace.calls.size(), [&](Step from, Step to, Tie tie) {
    edges.push_back(name(from) + ">" + name(to) + ties[static_cast<int>(tie)]);
  });
  return edges;
}

using Texts = std::vector<std::string>;

TEST(Dependencies, ASyncJoinsTheWorkBeforeItToTheWorkAfter) {
  EXPECT_EQ(edges_of({.chunks = 2, .mistake = Mistake::sync_each_chunk}),
            (Texts{"U0>K0", "K0>D0", "D0>Device:host", "Device>U1:host", "U1>K1", "K1>D1",
                   "D1>Device:host", "Device>Device"}));
}

TEST(Dependencies, AnEventIsARecordAndAWaitAndARaceHasNoEdge) {
  EXPECT_EQ(edges_of({.chunks = 1, .mistake = Mistake::missing_edge, .stages = true}),
            (Texts{"U0>EventR", "EventR>Stream:event", "Stream>K0", "D0>Device:host",
                   "K0>Device:host", "EventR>Device:host"}));
}

TEST(Dependencies, TheNullStreamIsABarrier) {
  const Texts edges = edges_of({.chunks = 2, .mistake = Mistake::null_stream_kernel});
  for (const char* edge : {"U0>K0:barrier", "K0>D0:barrier", "K0>U1:barrier", "D0>K1:barrier"}) {
    EXPECT_EQ(std::ranges::count(edges, edge), 1) << edge;
  }
}

std::size_t longest_common_length(const Texts& one, const Texts& other) {
  std::vector<std::size_t> row(other.size() + 1);
  for (const std::string& line : one) {
    const std::vector<std::size_t> above = row;
    for (std::size_t at = 0; at < other.size(); ++at) {
      row[at + 1] = line == other[at] ? above[at] + 1 : std::max(above[at + 1], row[at]);
    }
  }
  return row.back();
}

TEST(LineDiff, MatchesAsManyLinesAsCanBe) {
  std::mt19937 random(7);
  for (int round = 0; round < 2000; ++round) {
    Texts before(random() % 10);
    Texts after(random() % 10);
    for (Texts* text : {&before, &after}) {
      for (std::string& line : *text) line = std::to_string(random() % 4);
    }
    const std::vector<int> matches = match_lines(before, after);
    std::size_t matched = 0;
    int last = -1;
    for (std::size_t at = 0; at < after.size(); ++at) {
      if (matches[at] < 0) continue;
      ASSERT_GT(matches[at], last);
      ASSERT_EQ(before.at(matches[at]), after[at]);
      last = matches[at];
      ++matched;
    }
    ASSERT_EQ(matched, longest_common_length(before, after));
  }
}

TEST(LineDiff, TextsWithLittleInCommonKeepTheirEnds) {
  Texts before(3000, "old");
  Texts after(2000, "new");
  before.front() = after.front() = before.back() = after.back() = "same";
  const std::vector<int> matches = match_lines(before, after);
  EXPECT_EQ(matches.front(), 0);
  EXPECT_EQ(matches.back(), 2999);
  EXPECT_EQ(std::ranges::count(matches, -1), 1998);
}

/// "streams: 1=4 2=3", with each series behind its name.
std::string plotted(const Example& example) {
  const std::optional<Sweep> sweep = find_sweep(example.as_trace());
  if (!sweep) return "none";
  std::string text = sweep->varied + ":";
  for (const Sweep::Series& series : sweep->series) {
    if (!series.name.empty()) text += " [" + series.name + "]";
    for (const Sweep::Point& point : series.points) {
      text += " " + sweep->label(point.value) + "=" + std::to_string(std::lround(point.span_ms));
    }
  }
  return text;
}

TEST(Sweep, PlotsWhatVaries) {
  EXPECT_EQ(plotted(Example::sweep({{1, 1, 800, 4}, {2, 2, 400, 3}, {4, 4, 201, 2}})),
            "streams: 1=4 2=3 4=2");
  EXPECT_EQ(
      plotted(Example::sweep({{8, 4, 100, 3}, {4, 4, 200, 2}, {2, 2, 400, 3}, {1, 1, 800, 4}})),
      "segment size: 100 B=3 200 B=2 400 B=3 800 B=4");
  EXPECT_EQ(plotted(Example::sweep({{1, 1, 10, 2},
                                    {2, 2, 5, 1},
                                    {1, 1, 100, 4},
                                    {2, 2, 50, 3},
                                    {1, 1, 1024, 8},
                                    {2, 2, 512, 6}})),
            "bytes uploaded: [1 stream] 10 B=2 100 B=4 1 KiB=8 [2 streams] 10 B=1 100 B=3 1 KiB=6");
}

TEST(Sweep, RepeatsWarmUpsAndOtherKernelsAreNoPoints) {
  EXPECT_EQ(plotted(Example::sweep({{1, 1, 800, 4}, {4, 4, 200, 3}, {4, 4, 200, 2}})), "none");
  Example example =
      Example::sweep({{1, 1, 800, 4}, {2, 2, 400, 5}, {2, 2, 400, 3}, {4, 4, 200, 2}});
  EXPECT_EQ(plotted(example), "streams: 1=4 2=3 4=2");
  example.analysis.phases[0].role = PhaseRole::warm_up;
  EXPECT_EQ(plotted(example), "none");
  example.analysis.phases[0].role = PhaseRole::baseline;
  example.trace.operations[1].name = 0;
  EXPECT_EQ(plotted(example), "none");
}

}  // namespace
}  // namespace overlab::report
