#include "model/format/file.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "model/format/schema.h"
#include "support/paths.h"

namespace overlab {
namespace {

void add_upload(Trace& trace, Nanos start) {
  const Id call = trace.calls.size();
  trace.calls.push_back({.kind = CallKind::submit,
                         .lazy_load = true,
                         .name = 0,
                         .site = 0,
                         .stream = 0,
                         .first_operation = static_cast<Id>(trace.operations.size()),
                         .operation_count = 1,
                         .start = start,
                         .end = start + 5});
  trace.operations.push_back(
      {.kind = OperationKind::upload,
       .timed = true,
       .call = call,
       .stream = 0,
       .amount = 64,
       .start = start + 7,
       .end = start + 9,
       .accesses = {
           {.address = (1ULL << 60) + 1, .size = 64, .memory = Memory::pinned},
           {.address = 4096, .size = 8, .pitch = 16, .rows = 8, .kind = AccessKind::write}}});
}

Trace sample() {
  Trace trace{.origin = Origin::sim, .has_events = false};
  trace.devices = {{.name = "Made-up GPU", .copy_engines = 0, .concurrent_kernels = false}};
  trace.streams = {{.kind = StreamKind::per_thread, .priority = -5}};
  trace.names = {"cudaMemcpyAsync"};
  trace.sites = {{{{.file = "a.cu", .line = 3}}}};
  trace.sources["a.cu"] = "\"é\"\n\\\t\x1b";
  add_upload(trace, 100);
  trace.lab = {.lab = "made-up", .seed = ~0ULL, .jobs = {{.plan = {{}, {.after = {0}}}}}};
  trace.lab->phases = {{.kind = PhaseKind::witness,
                        .end_call = 1,
                        .wrong = WrongValue{.looks = WrongValue::Looks::stale},
                        .reports = {{"ms", 0.1 + 0.2}, {"nan", NAN}}}};
  trace.lab->failures = {{.kind = Failure::Kind::crash, .site = trace.sites[0]}};
  return trace;
}

std::string refusal(std::string_view text, Trace& trace) {
  try {
    decode_trace(text, "t", trace);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string refusal(std::string_view text) {
  Trace trace;
  return refusal(text, trace);
}

TEST(TraceFile, KeepsEveryValuePlainAndGzipped) {
  const TempDir folder;
  for (const char* name : {"t.json", "t.json.gz"}) {
    save_trace(sample(), folder.path() / name);
    const Trace trace = load_trace(folder.path() / name);
    EXPECT_EQ(encode_trace(trace), encode_trace(sample()));
    EXPECT_EQ(trace.origin, Origin::sim);
    EXPECT_EQ(trace.devices.at(0).copy_engines, 0);
    EXPECT_TRUE(trace.calls.at(0).lazy_load);
    EXPECT_EQ(trace.calls[0].event, none);
    EXPECT_EQ(trace.operations.at(0).accesses.at(0).address, (1ULL << 60) + 1);
    EXPECT_EQ(trace.operations[0].accesses.at(1).pitch, 16U);
    EXPECT_EQ(trace.sources, sample().sources);
    EXPECT_EQ(trace.lab->seed, ~0ULL);
    EXPECT_EQ(trace.lab->phases.at(0).wrong->looks, WrongValue::Looks::stale);
    EXPECT_EQ(trace.lab->phases[0].reports.at("ms"), 0.1 + 0.2);
    EXPECT_TRUE(std::isnan(trace.lab->phases[0].reports.at("nan")));
    EXPECT_EQ(trace.lab->failures.at(0).site.frames.at(0).line, 3);
  }
  EXPECT_TRUE(read_file(folder.path() / "t.json").starts_with(R"({"overlab_trace":1,)"));
  EXPECT_TRUE(read_file(folder.path() / "t.json.gz").starts_with("\x1f\x8b"));
}

TEST(TraceFile, KeepsEachProvenanceAndKindOfAccess) {
  using enum Provenance;
  const std::vector<std::uint64_t> words = {~0ULL - 2, 33};
  for (const Provenance provenance : {arguments, declared, measured, guessed}) {
    Trace trace = sample();
    Operation& operation = trace.operations[0];
    operation.provenance = provenance;
    operation.accesses.push_back(
        {.size = 4, .pitch = 4, .rows = 70, .kind = AccessKind::atomic, .mask = RowMask(words)});
    Trace read;
    decode_trace(encode_trace(trace), "t", read);
    EXPECT_EQ(read.operations.at(0).provenance, provenance);
    EXPECT_EQ(read.operations[0].accesses, operation.accesses);

    operation.accesses.back().rows = 64;
    EXPECT_EQ(refusal(encode_trace(trace)), "t is damaged: operation 0 has an impossible mask");
  }
}

TEST(TraceFile, ReadsAcrossBlocks) {
  Trace trace = sample();
  for (int index = 0; index < 9000; ++index) add_upload(trace, 1'000'003LL * index);
  trace.output = std::string(600'000, 'x');
  const TempDir folder;
  save_trace(trace, folder.path() / "t.gz");
  EXPECT_TRUE(encode_trace(load_trace(folder.path() / "t.gz")) == encode_trace(trace));
}

TEST(TraceFile, AFragmentAppendsRowsAndKeepsWhatItDoesNotHold) {
  Trace sender = sample();
  Trace reader = sample();
  const TraceMark mark = TraceMark::end_of(sender);
  add_upload(sender, 200);
  sender.lab.reset();
  sender.output = "hello";
  const std::string fragment = encode_trace(sender, mark);
  decode_trace(fragment, "t", reader);
  EXPECT_EQ(reader.operations.at(1).start, 207);
  EXPECT_EQ(reader.names.size(), 1U);
  EXPECT_EQ(reader.lab->lab, "made-up");
  EXPECT_EQ(reader.output, "hello");
  EXPECT_EQ(refusal(fragment, reader), "t is part of a trace: it follows 1 calls, and there are 2");
}

TEST(TraceFile, ARefusedFragmentChangesNothing) {
  Trace sender = sample();
  Trace reader = sample();
  add_upload(sender, 200);
  sender.lab->phases[0].job = 9;
  EXPECT_EQ(refusal(encode_trace(sender, TraceMark::end_of(reader)), reader),
            "t is damaged: phase 0 has an impossible job");
  EXPECT_EQ(encode_trace(reader), encode_trace(sample()));
}

TEST(TraceFile, IgnoresUnknownKeysAndColumns) {
  Trace trace;
  decode_trace(R"({"new": [{"a": null}], "overlab_trace": 1, "devices": [{"x": 1, "name": "G"}],
                   "operations": [[0,-1,1,2,-1,-1,-1,1,0,0,[[8,4,0,0,0,1,0,0,[],0,"new",[1]]]]]})",
               "t", trace);
  EXPECT_EQ(trace.devices.at(0).name, "G");
  EXPECT_EQ(trace.operations.at(0).accesses.at(0).size, 4U);
}

TEST(TraceFile, NamesWhatIsWrong) {
  EXPECT_EQ(refusal(" "), "t is empty");
  EXPECT_EQ(refusal(R"({"a":1})"), "t is not an overlab trace");
  EXPECT_EQ(refusal(R"({"overlab_trace":2,"calls":7})"),
            "t is in trace format 2, and this overlab reads up to 1; update overlab");
  EXPECT_EQ(refusal(R"({"overlab_trace":1,"calls":[[99]]})"),
            "t is damaged at byte 31: 99 is out of range");
  EXPECT_EQ(refusal(R"({"overlab_trace":1,"origin":"moon"})"),
            "t is damaged at byte 34: an unknown kind");
  EXPECT_EQ(refusal(R"({"overlab_trace":1,"calls":[[0,5]]})"),
            "t is damaged: call 0 has an impossible name");
}

TEST(TraceFile, EveryPrefixIsCutOff) {
  const std::string text = encode_trace(sample());
  for (std::size_t size = 1; size + 1 < text.size(); ++size) {
    const std::string message = refusal(text.substr(0, size));
    ASSERT_TRUE(message.starts_with("t is cut off")) << size << ": " << message;
  }
}

template <class Row>
std::string columns_of() {
  std::vector<std::string> names;
  schema::fields(schema::Of<Row>{}, [&](const char* name, auto) { names.emplace_back(name); });
  return join(names, ", ");
}

template <class Kind>
std::string values_of() {
  const auto names = schema::names(schema::Of<Kind>{});
  return join({names.begin(), names.end()}, ", ");
}

// Saved traces and other people's scripts depend on these positions.
TEST(TraceFile, RowsAreAsDocumented) {
  const std::string page = read_file(test::source_dir() / "docs" / "formats.md");
  for (const std::string& list :
       {columns_of<Call>(), columns_of<schema::OperationRow>(), columns_of<schema::AccessRow>(),
        values_of<CallKind>(), values_of<OperationKind>(), values_of<Outcome>(),
        values_of<Memory>()}) {
    EXPECT_NE(page.find("| " + list + " |"), page.npos) << list;
  }
}

}  // namespace
}  // namespace overlab
