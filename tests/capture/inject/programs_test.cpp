// What real programs did on a real GPU. Every check runs on the stored traces, and where there is
// a GPU also on new ones.
#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "base/sandbox/process.h"
#include "base/text.h"
#include "judge/analysis.h"
#include "model/format/file.h"
#include "model/order.h"
#include "model/trace/source_state.h"
#include "support/paths.h"

namespace overlab {
namespace {

bool has_gpu() { return fs::exists("/dev/nvidiactl") || fs::exists("/dev/dxg"); }

fs::path programs() { return test::source_dir() / "tests/programs"; }

/// From this line to the end of the line on which its statement ends.
std::string line_at(const Trace& trace, const std::string& file, int line) {
  if (!trace.sources.contains(file)) return "";
  const std::vector<std::string> lines = split(trace.sources.at(file), '\n');
  std::string text;
  while (text.find(';') == std::string::npos) text += lines.at(line++ - 1);
  return text;
}

/// The errors and warnings: "error race: " and the text of its line.
std::vector<std::string> complaints(const Trace& trace) {
  std::vector<std::string> all;
  for (const Finding& finding : analyze(trace).findings) {
    if (finding.severity == Severity::note) continue;
    all.push_back(std::string(to_string(finding.severity)) + ' ' +
                  std::string(to_string(finding.code)) + ": " +
                  line_at(trace, finding.file, finding.line));
  }
  return all;
}

/// A line that ends in "// expect: race", or "// expect: error race", has that finding.
bool has_expected_finding(const Trace& trace) {
  const auto all = complaints(trace);
  return std::any_of(all.begin(), all.end(), [](std::string_view text) {
    const std::size_t mark = text.find("// expect: ");
    return mark != text.npos && text.substr(0, text.find(':')).ends_with(text.substr(mark + 11));
  });
}

enum class Effect { nothing, b_waits, host_waits };

Effect effect_named(std::string_view text) {
  text = trim(text);
  return text.ends_with("host_waits") ? Effect::host_waits
         : text.ends_with("b_waits")  ? Effect::b_waits
                                      : Effect::nothing;
}

Effect modelled_effect(const Trace& trace, Id slow, Id quick) {
  const Id launch = trace.operations[quick].call;
  const auto graph = model::build_order(trace, trace.operations[slow].call, launch + 1);
  std::vector<bool> follows(graph.nodes.size());
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    const model::Node& node = graph.nodes[id];
    follows[id] = node.operation == slow && node.kind == model::NodeKind::operation;
    for (const model::Edge& edge : graph.edges_into(id))
      follows[id] = follows[id] || follows[edge.from];
    if (!follows[id] || node.call != launch) continue;
    if (node.kind == model::NodeKind::issue) return Effect::host_waits;
    if (node.kind == model::NodeKind::operation) return Effect::b_waits;
  }
  return Effect::nothing;
}

void check_mistakes_in(const fs::path& folder, int expected, const fs::path& traces) {
  int mistakes = 0;
  for (const auto& source : fs::directory_iterator(programs() / folder)) {
    const std::string name = source.path().stem();
    SCOPED_TRACE(name);
    const Trace wrong = load_trace(traces / (name + ".json.gz"));
    EXPECT_EQ(wrong.sources.at(folder / (name + ".cu")), read_file(source.path()));
    EXPECT_TRUE(has_expected_finding(wrong)) << join(complaints(wrong), "\n");
    EXPECT_EQ(join(complaints(load_trace(traces / (name + "-fixed.json.gz"))), "\n"), "");
    ++mistakes;
  }
  EXPECT_EQ(mistakes, expected);
}

void check_mistakes(const fs::path& traces) { check_mistakes_in("mistakes", 16, traces); }

/// The programs that need CUDA 13.
void check_newer_calls(const fs::path& traces) {
  check_mistakes_in("cuda13", 3, traces);

  const Trace batches = load_trace(traces / "dependent-batch-fixed.json.gz");
  EXPECT_EQ(batches.operations.size(), 114U);
  Nanos earlier_end = 0;
  for (const Operation& copy : batches.operations) {
    EXPECT_TRUE(copy.timed);
    EXPECT_GT(copy.end, copy.start);
    EXPECT_GE(copy.start + microsecond, std::exchange(earlier_end, copy.end));
  }

  const Trace launches = load_trace(traces / "completion-event.json.gz");
  std::vector<int> priorities;
  for (const Operation& kernel : launches.operations) {
    if (launches.name(kernel.name) == "urgent") priorities.push_back(launches.priority_of(kernel));
  }
  ASSERT_EQ(priorities.size(), 5U);
  EXPECT_EQ(priorities, (std::vector{0, -1, std::clamp(priorities[2], -8, -2), -2, -2}));
  // The download did start while the kernel that it should have waited for was running.
  EXPECT_LT(launches.operations.back().start, launches.operations.end()[-2].end);
}

void check_sync_rules(const fs::path& traces) {
  const Trace trace = load_trace(traces / "sync-rules.json.gz");
  int probes = 0;
  Id slow = none;
  for (Id id = 0; id < trace.operations.size(); ++id) {
    const Operation& operation = trace.operations[id];
    if (trace.name(operation.name) == "slow") slow = id;
    if (trace.name(operation.name) != "quick" || slow == none) continue;
    const Frame& probe = trace.sites[operation.site].frames.at(1);
    const std::string text = line_at(trace, probe.file, probe.line);
    const bool blocking = trace.streams[operation.stream].kind == StreamKind::blocking;
    SCOPED_TRACE(text + (blocking ? " with blocking streams" : " with non-blocking streams"));

    const Nanos end = trace.operations[slow].end;
    const Effect measured = trace.calls[operation.call].start >= end ? Effect::host_waits
                            : operation.start >= end                 ? Effect::b_waits
                                                                     : Effect::nothing;
    const Effect expected = effect_named(split(text, ',').at(blocking ? 0 : 1));
    EXPECT_EQ(measured, expected);
    EXPECT_EQ(modelled_effect(trace, slow, id), expected);
    ++probes;
  }
  EXPECT_EQ(probes, 52);
}

void check_graphs(const fs::path& traces) {
  const Trace trace = load_trace(traces / "graphs.json.gz");
  std::vector<Nanos> lengths;
  for (const Operation& operation : trace.operations) {
    EXPECT_TRUE(operation.timed);
    for (const Id earlier : operation.after)
      EXPECT_GE(operation.start, trace.operations[earlier].end);
    const Nanos length = operation.end - operation.start;
    if (operation.kind == OperationKind::host_function) {
      EXPECT_GE(length, 2 * millisecond);
    } else if (trace.name(operation.name) == "pause_for") {
      lengths.push_back((length + millisecond / 2) / millisecond);
    }
  }
  EXPECT_EQ(trace.operations.size(), 15U);
  EXPECT_EQ(lengths, (std::vector<Nanos>{1, 3, 2, 4, 1, 3, 2, 4}));
}

void check_features(const fs::path& traces) {
  const auto load = [&](const std::string& name) {
    return load_trace(traces / (name + ".json.gz"));
  };
  for (const auto& [name, operations] : std::map<std::string, int>{
           {"offsets", 18}, {"arguments", 3}, {"children", 36}, {"reset", 2}, {"driver-api", 4}}) {
    SCOPED_TRACE(name);
    const Trace trace = load(name);
    EXPECT_EQ(trace.program->exit_code, 0);
    EXPECT_EQ(join(complaints(trace), "\n"), "");
    EXPECT_EQ(
        std::count_if(trace.operations.begin(), trace.operations.end(),
                      [&](const Operation& one) { return one.timed && trace.frame(one.site); }),
        operations);
  }

  // A const pointer and another; one in a struct; one of a kernel with a C name.
  std::vector<bool> writes;
  for (const Operation& kernel : load("arguments").operations) {
    for (const Access& access : kernel.accesses) writes.push_back(access.writes());
  }
  EXPECT_EQ(writes, (std::vector<bool>{false, true, true, true}));
  EXPECT_LT(load("offsets").calls.size(), 50U);
  EXPECT_EQ(load("children").streams.back().process, 1U);
  EXPECT_TRUE(has_expected_finding(load("crash")));
  EXPECT_TRUE(load("crash").operations.at(2).timed);
  EXPECT_EQ(load("killed").operations.size(), 3U);
}

TEST(StoredTraces, EachMistakeIsFoundAndItsFixIsClean) { check_mistakes(programs() / "traces"); }
TEST(StoredTraces, TheModelWaitsWhereTheDeviceDid) { check_sync_rules(programs() / "traces"); }
TEST(StoredTraces, EachGraphNodeHasItsOwnTimes) { check_graphs(programs() / "traces"); }
TEST(StoredTraces, EveryWayOfUsingCudaIsRecorded) { check_features(programs() / "traces"); }
TEST(StoredTraces, SoAreBatchesAttributesAndContexts) { check_newer_calls(programs() / "traces"); }

TEST(Gpu, NewTracesPassTheSameChecks) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const TempDir traces;
  const sandbox::Outcome outcome =
      sandbox::run({.argv = {programs() / "record.sh", test::program(), traces.path()}});
  ASSERT_TRUE(outcome.succeeded()) << outcome.output;
  for (const auto check : {check_mistakes, check_sync_rules, check_graphs, check_features}) {
    check(traces.path());
  }
  if (!fs::exists(traces.path() / "dependent-batch.json.gz"))
    GTEST_SKIP() << "the rest needs CUDA 13";
  check_newer_calls(traces.path());
}

/// Builds and traces one program of tests/programs/gpu-only.
Trace trace_afresh(const std::string& name) {
  const TempDir traces;
  const sandbox::Outcome outcome =
      sandbox::run({.argv = {programs() / "record.sh", test::program(), traces.path(),
                             "gpu-only/" + name + ".cu"}});
  EXPECT_TRUE(outcome.succeeded()) << outcome.output;
  return load_trace(traces.path() / (name + ".json.gz"));
}

TEST(Gpu, RangesSourcesAndMigrationsAreRecorded) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const Trace trace = trace_afresh("hints");
  ASSERT_EQ(trace.ranges.size(), 1U);
  EXPECT_EQ(trace.ranges[0].name, "uploads");
  EXPECT_EQ(trace.ranges[0].end_call - trace.ranges[0].first_call, 6U);
  EXPECT_EQ(source_state(trace.calls[trace.operations.at(1).call]), SourceState::unchanged);
  EXPECT_EQ(source_state(trace.calls[trace.operations.at(2).call]), SourceState::changed);

  if (contains(join(trace.limits, " "), "no page migrations"))
    GTEST_SKIP() << "CUPTI has none here";
  EXPECT_FALSE(trace.migrations.empty());
  EXPECT_TRUE(contains(join(complaints(trace), "\n"), "page-migration:   scale<<<"));
}

TEST(Gpu, ALibrarysOwnWaitIsReportedUnderItsName) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const std::vector<Finding> findings = analyze(trace_afresh("cublas-norm")).findings;
  const auto names_it = [](const Finding& finding) {
    return contains(finding.message, "cublasSnrm2");
  };
  EXPECT_TRUE(std::ranges::any_of(findings, names_it));
  for (const Finding& finding : findings) {
    EXPECT_NE(finding.severity, Severity::error) << finding.message;
    EXPECT_FALSE(contains(finding.help, "cudaMallocHost")) << finding.message;
  }
}

}  // namespace
}  // namespace overlab
