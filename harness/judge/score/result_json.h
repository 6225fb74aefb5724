#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "judge/score/result.h"

namespace overlab {

inline constexpr int result_format = 1;

constexpr Code last_enumerator(Code) { return Code::leak; }
constexpr Severity last_enumerator(Severity) { return Severity::note; }
constexpr Status last_enumerator(Status) { return Status::unjudged; }
constexpr Verdict last_enumerator(Verdict) { return Verdict::unjudged; }

/// What `check --json` prints, with no final newline. It holds the whole Result.
std::string encode_result(const Result& result,
                          json::Writer::Style style = json::Writer::Style::indented);

/// The same, into an object that is open.
void write_result_members(json::Writer& out, Result result);

/// Throws InputError if the value is not a result.
Result decode_result(const json::Value& value);

/// To the nanosecond, for times; further digits are noise that only makes reports hard to read.
double rounded_figure(double value);

/// The values of "findings" and "metrics", which `trace` and `analyze` print too.
void write_findings(json::Writer& out, const std::vector<Finding>& findings);
void write_metrics(json::Writer& out, const Metrics& metrics);

}  // namespace overlab
