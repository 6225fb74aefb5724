#pragma once

#include <gtest/gtest.h>

#include "base/layout.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "capture/host/guard.h"
#include "capture/inject/journal.h"
#include "capture/lines/resolver.h"
#include "judge/analysis.h"
#include "support/cuda_parts.h"

namespace overlab {

struct Played {
  sandbox::Outcome outcome;
  Trace trace;

  std::vector<Finding> errors() const {
    std::vector<Finding> findings = analyze(trace).findings;
    std::erase_if(findings,
                  [](const Finding& finding) { return finding.severity != Severity::error; });
    return findings;
  }

  std::vector<Operation> kernels() const {
    std::vector<Operation> all = trace.operations;
    std::erase_if(all, [](const Operation& one) { return one.kind != OperationKind::kernel; });
    return all;
  }

  std::string line(const auto& place) const {
    return split(trace.sources.at(place.file), '\n').at(place.line - 1);
  }
};

inline Played play(const std::string& scene, std::map<std::string, std::string> environment = {}) {
  const TempDir journals;
  environment["LD_PRELOAD"] =
      (layout::lib_dir() / host::guard_library).string() + " " +
      fs::directory_iterator(overlab::test::cuda_parts() / "sim")->path().string();
  environment[inject::folder_variable] = journals.path();
  Played played{sandbox::run({.argv = {layout::root() / "test/scenes", scene},
                              .environment = environment,
                              .streams = sandbox::Streams::separate})};
  std::vector<Trace> processes;
  for (const auto& file : fs::directory_iterator(journals.path())) {
    processes.push_back(inject::read_journal(file.path()));
  }
  EXPECT_EQ(processes.size(), 1U) << played.outcome.errors;
  played.trace = inject::merge_processes(std::move(processes));
  lines::Resolver({}).resolve(played.trace);
  lines::load_sources(played.trace, fs::current_path());
  return played;
}

#define EXPECT_HOLDS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

}  // namespace overlab
