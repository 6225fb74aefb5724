#include "fuzz/targets/seeds.h"

#include <algorithm>

#include "model/format/file.h"
#include "support/paths.h"
#include "support/samples/database.h"
#include "support/samples/pipeline.h"

namespace overlab::fuzz {
namespace {

using samples::Mistake;

constexpr samples::PipelineShape shapes[] = {
    {3, Mistake::nothing, true},      {3, Mistake::sync_each_chunk}, {2, Mistake::missing_edge},
    {3, Mistake::null_stream_kernel}, {3, Mistake::one_buffer},
};

std::string sample(const char* name) {
  return read_file(test::source_dir() / "tests/support/samples" / name);
}

/// A row's trailing defaults are not written, and what is not written cannot be mutated.
Trace with_every_column(Trace trace) {
  for (Call& call : trace.calls) call.lazy_load = &call == trace.calls.data();
  trace.calls.back().in_host_function = true;
  trace.operations.back().noticed = true;
  trace.operations.front().accesses.front().pitch = 64;
  return trace;
}

}  // namespace

Trace trace_before_fragment() { return samples::pipeline_as_lab("move-the-sync", {.chunks = 1}); }

std::vector<std::string> trace_seeds() {
  std::vector<std::string> seeds;
  for (const auto& shape : shapes) seeds.push_back(encode_trace(samples::pipeline(shape)));
  seeds.push_back(encode_trace(with_every_column(samples::pipeline({.chunks = 2}))));
  return seeds;
}

std::vector<std::string> lab_trace_seeds() {
  std::vector<std::string> seeds;
  for (const auto& shape : shapes) {
    seeds.push_back(encode_trace(samples::pipeline_as_lab("move-the-sync", shape)));
  }
  return seeds;
}

std::vector<std::string> fragment_seeds() {
  // Its first chunk is that of the earlier trace, and so is the wait that follows.
  const Trace later = samples::pipeline_as_lab("move-the-sync", {3, Mistake::sync_each_chunk});
  return {encode_trace(later, TraceMark::end_of(trace_before_fragment()))};
}

std::vector<std::string> pytorch_seeds() { return {sample("pytorch.json")}; }

std::vector<std::string> nsight_seeds() {
  const TempDir folder;
  samples::run_sql(folder.path() / "export", sample("nsight-2022.sql"));
  return {read_file(folder.path() / "export")};
}

std::vector<std::string> rubric_seeds() {
  std::vector<std::string> seeds;
  for (const auto& entry : fs::directory_iterator(test::source_dir() / "rubric")) {
    if (entry.path().extension() == ".yaml") seeds.push_back(read_file(entry.path()));
  }
  std::ranges::sort(seeds);
  return seeds;
}

std::vector<std::string> roster_seeds() {
  return {
      "Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (77)\r\n"
      "    Points Possible,,,,,10.00\r\n"
      "\"Example, Ada\",101,00123,ada,A,\r\n"
      "\"Beispiel, Jörg\",102,124,joerg,A,7.5\r\n",
      "\xEF\xBB\xBFIdentifier;Full name;Email address;Status;Grade;Maximum Grade\n"
      "Participant 31;Ada Example;ada@example.org;Submitted for grading;;100,00\n",
      "id\tname\n1\tAda Example\n2\t=Sam Sample\n",
  };
}

std::vector<std::string> name_seeds() {
  return {
      "exampleada_101_5001_solution.cu\nsamplesam_LATE_102_5002_solution-1.cu\n",
      "Ada Example_31_assignsubmission_file_/\nSam Sample_32_assignsubmission_onlinetext/\n",
      "Week 1_ada_attempt_2026-01-02-03-04-05_solution.cu\n"
      "Week 1_ada_attempt_2026-01-02-03-04-05.txt\n",
      "submission_12345/\nsubmission_metadata.yml\nada.zip\n",
  };
}

}  // namespace overlab::fuzz
