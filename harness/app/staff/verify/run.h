#pragma once

#include <functional>
#include <span>

#include "app/staff/verify/cases.h"
#include "run/check/check.h"

namespace overlab::verify {

struct Options {
  check::Options check;
  int jobs = 0;  ///< checks at once; by default, one for each core that we may use
  /// Gets LAB/CASE.trace.json.gz and LAB/CASE.verdict, so that `diff` can compare two runs.
  fs::path save_dir;
};

struct Verified {
  const Case* test = nullptr;
  Result result;
  std::vector<std::string> problems;
};

/// Checks every case. `report` is told of each, in order and from one thread at a time.
void run_cases(std::span<const Case> cases, const Options& options,
               const std::function<void(const Verified&)>& report);

}  // namespace overlab::verify
