#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "judge/finding.h"
#include "judge/metrics.h"

namespace overlab {

enum class Status : std::uint8_t { passed, failed, unjudged };

enum class Verdict : std::uint8_t {
  met,
  missed,
  skipped,     ///< a criterion that it needs was missed; it earns nothing
  unanswered,  ///< a question left blank; it earns nothing
  deferred,    ///< it waits for the key or for a person, and counts in neither total
  unjudged,    ///< the run could not be judged
};

std::string_view to_string(Status status);
std::string_view to_string(Verdict outcome);

/// How one criterion, question or manual item went.
struct Mark {
  std::string id;
  std::string title;  ///< a question's text
  Verdict outcome = Verdict::missed;
  double score = 0;
  double max_score = 0;
  std::string note;    ///< the codes that lost it, what it waits for, or an answer's reasoning
  std::string answer;  ///< what the student wrote, for a question
};

/// The verdict on one solution, as plain data.
struct Result {
  std::string lab;
  std::string backend;  ///< "gpu" or "sim"
  Status status = Status::unjudged;
  double score = 0;      ///< means nothing when unjudged
  double max_score = 0;  ///< without what is deferred
  std::string reason;    ///< why it is unjudged
  /// The trace lacks a probe that a check would make now, so the grade rests on less than it could.
  bool needs_rerun = false;
  std::vector<Mark> criteria;
  std::vector<Mark> questions;
  std::vector<Mark> manual;
  std::vector<Finding> findings;  ///< the analysis's and those of the rubric's bounds
  Metrics metrics;

  // What stands behind the grade.
  std::string solution;
  std::string device;
  std::uint64_t seed = 0;
  std::string version;          ///< overlab's
  std::string lab_version;      ///< LabVersion::runs
  std::string scoring_version;  ///< LabVersion::scoring
};

Exit exit_of(const Result& result);

}  // namespace overlab
