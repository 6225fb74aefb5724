#include "report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/text.h"

namespace overlab::report {
namespace {

void add_once(std::vector<std::string>& words, std::string_view word) {
  if (!word.empty() && std::ranges::count(words, word) == 0) words.emplace_back(word);
}

std::string first_few(std::vector<std::string> words) {
  constexpr std::size_t most = 2;
  if (words.size() <= most) return join(words, ", ");
  const std::size_t others = words.size() - most;
  words.resize(most);
  return fmt::format("{} and {} more", join(words, ", "), others);
}

std::string format_points(double score, double max_score) {
  const auto rounded = [](double points) { return std::round(points * 100) / 100; };
  return fmt::format("{:g}/{:g}", rounded(score), rounded(max_score));
}

}  // namespace

const std::vector<Finding>& findings_of(const Subject& subject) {
  return subject.result != nullptr ? subject.result->findings : subject.analysis.findings;
}

std::string provenance(const Trace& trace) {
  if (trace.program ? !trace.program->ran() : !trace.problem.empty()) return "not run";
  if (!trace.measured()) return "predicted by the simulator";
  if (trace.lab && trace.lab->phases.empty()) return "not run";
  std::vector<bool> used(trace.devices.size(), trace.operations.empty());
  for (const Operation& operation : trace.operations) {
    if (operation.device < used.size()) used[operation.device] = true;
  }
  std::vector<std::string> devices;
  for (std::size_t device = 0; device < used.size(); ++device) {
    if (used[device]) add_once(devices, trace.devices[device].name);
  }
  std::string text = "measured";
  if (!devices.empty()) text += " on " + first_few(devices);
  if (trace.origin == Origin::nsight) text += " by Nsight Systems";
  if (trace.origin == Origin::pytorch) text += " by PyTorch's profiler";
  return text;
}

std::string verdict(const Subject& subject) {
  if (const Result* result = subject.result) {
    return result->status == Status::unjudged ? "unjudged"
                                              : format_points(result->score, result->max_score);
  }
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    const auto count = std::ranges::count(findings_of(subject), severity, &Finding::severity);
    if (count > 0) counts.push_back(count_of(count, to_string(severity)));
  }
  if (!subject.analysis.unjudged.empty()) counts.emplace_back("unjudged");
  if (subject.analysis.races_unchecked) {
    counts.emplace_back(subject.trace.exact
                            ? "races with some kernels not checked"
                            : "races with kernels not checked without trace --exact");
  }
  return counts.empty() ? "no findings" : join(counts, ", ");
}

Tone verdict_tone(const Subject& subject) {
  if (!why_unjudged(subject).empty()) return Tone::warning;
  if (subject.result != nullptr) {
    return subject.result->status == Status::passed ? Tone::good : Tone::error;
  }
  Severity worst = Severity::note;
  for (const Finding& finding : findings_of(subject)) worst = std::min(worst, finding.severity);
  if (worst == Severity::note && !subject.analysis.races_unchecked) return Tone::good;
  return worst == Severity::error ? Tone::error : Tone::warning;
}

const std::string& why_unjudged(const Subject& subject) {
  return subject.result != nullptr ? subject.result->reason : subject.analysis.unjudged;
}

bool is_partly_met(const Mark& mark) {
  const bool settled = mark.outcome == Verdict::met || mark.outcome == Verdict::missed;
  return settled && mark.score > 0 && mark.score < mark.max_score;
}

std::string_view standing(const Mark& mark, bool question) {
  if (is_partly_met(mark)) return "partly";
  if (question && mark.outcome == Verdict::met) return "right";
  return question && mark.outcome == Verdict::missed ? "wrong" : to_string(mark.outcome);
}

std::string points_of(const Mark& mark) {
  if (mark.max_score == 0) return "";
  const bool open = mark.outcome == Verdict::deferred || mark.outcome == Verdict::unjudged;
  return open ? fmt::format("-/{:g}", mark.max_score) : format_points(mark.score, mark.max_score);
}

std::string location(const Finding& finding, const Trace& trace) {
  if (finding.line > 0) return fmt::format("{}:{}", finding.file, finding.line);
  if (!finding.file.empty()) return finding.file;
  std::vector<std::string> names;
  std::vector<std::string> callers;
  for (const Id id : finding.calls) {
    const Call& call = trace.calls[id];
    add_once(names, trace.name(call.name));
    if (call.site == none || trace.sites[call.site].frames.empty()) continue;
    add_once(callers, trace.sites[call.site].frames.front().function);
  }
  if (names.empty() || callers.empty()) return first_few(names);
  return first_few(names) + " in " + first_few(callers);
}

double span_around(const Finding& finding, const Subject& subject) {
  const Analysis& analysis = subject.analysis;
  if (subject.trace.case_run) return finding.calls.empty() ? 0 : analysis.metrics.span_ms;
  if (analysis.phases.empty() || finding.calls.empty()) return analysis.metrics.span_ms;
  return phase_of(analysis.phases, finding.calls.front()).metrics.span_ms;
}

std::string cost(const Finding& finding, const Subject& subject) {
  if (!finding.cost_ms || *finding.cost_ms <= 0) return "";
  const std::string text = "costs about " + format_ms(*finding.cost_ms);
  const double span_ms = span_around(finding, subject);
  return *finding.cost_ms <= span_ms ? text + " of " + format_ms(span_ms) : text;
}

std::string_view to_string(PhaseRole role) {
  if (role == PhaseRole::work) return "work";
  return role == PhaseRole::baseline ? "baseline" : "warm-up";
}

std::string shown_phase(const Analysis& analysis) {
  if (analysis.phases.size() < 2) return "";
  const std::string number = fmt::format("phase {}", analysis.shown_phase + 1);
  const std::string& name = analysis.phases[analysis.shown_phase].name;
  return fmt::format("{} of {}{}", number, analysis.phases.size(),
                     name == number ? "" : ", " + name);
}

std::string shown_case(const Trace& trace) {
  if (!trace.case_run || trace.other_cases.empty()) return "";
  return fmt::format("the case '{}'", trace.case_run->id);
}

PhaseRow phase_row(const ProgramPhase& phase) {
  const Metrics& metrics = phase.metrics;
  return {phase.name,
          std::string(to_string(phase.role)),
          format_ms(metrics.span_ms),
          fmt::format("{:.0f}%", 100 * metrics.overlap),
          std::to_string(metrics.kernels),
          std::to_string(metrics.copies),
          std::to_string(phase.streams)};
}

std::vector<std::size_t> phases_to_list(const Analysis& analysis, std::size_t most) {
  std::vector<std::size_t> listed(std::min(most, analysis.phases.size()));
  std::iota(listed.begin(), listed.end(), 0);
  if (analysis.shown_phase >= most) listed.back() = analysis.shown_phase;
  return listed;
}

std::string program_ending(const Trace& trace) {
  if (!trace.program) return "";
  if (!trace.program->ran()) return "was not built";
  const std::optional<Failure>& failure = trace.program->failure;
  if (failure && failure->kind == Failure::Kind::timeout) return "was stopped at its time limit";
  if (trace.problem.starts_with("the simulator cannot")) return "was stopped by the simulator";
  const int signal = trace.program->signal;
  return signal != 0 ? fmt::format("was ended by signal {} ({})", signal, ::strsignal(signal))
                     : fmt::format("exited with status {}", trace.program->exit_code);
}

std::vector<std::string> limits_of(const Trace& trace) {
  std::vector<std::string> limits = trace.limits;
  if (trace.dropped_records > 0) {
    limits.push_back(fmt::format("It has lost {}, so some work or its times are missing.",
                                 count_of(trace.dropped_records, "record")));
  }
  return limits;
}

std::vector<Figure> figures_of(const Metrics& metrics) {
  const auto time = [](std::optional<double> ms) { return ms ? format_ms(*ms) : ""; };
  return {
      {"device span", time(metrics.span_ms), "From the first operation's start to the last's end"},
      {"ideal (predicted)", time(metrics.ideal_ms), "The span with no needless wait or order"},
      {"end to end", time(metrics.run_ms), "The time spent in run"},
      {"submitting", time(metrics.submit_ms), "The host's time in calls that did not wait"},
      {"first output ready", time(metrics.first_output_ms), "Counted from entering run"},
      {"overlap", fmt::format("{:.0f}%", 100 * metrics.overlap),
       "How much was saved, of what running uploads, kernels and downloads together can save"},
      {"kernels running", time(metrics.kernel_ms), "While at least one ran, summed over devices"},
      {"copies running", time(metrics.copy_ms), "While at least one ran, summed over devices"},
      {"both at once", time(metrics.overlapped_ms), "While a kernel and a copy both ran"},
      {"pages migrating", metrics.migrated_bytes > 0 ? format_ms(metrics.migration_ms) : "",
       "While the driver moved pages of managed memory"},
      {"kernels", std::to_string(metrics.kernels), "Kernels that ran"},
      {"copies", std::to_string(metrics.copies), "Uploads and downloads"},
      {"pageable copies", std::to_string(metrics.pageable_copies),
       "Uploads and downloads whose host memory was not pinned"}};
}

std::vector<Figure> reported_by(const Subject& subject) {
  std::vector<Figure> figures;
  for (const auto& [name, value] : subject.analysis.metrics.reports) {
    figures.push_back({name, fmt::format("{:.4g}", value)});
  }
  return figures;
}

}  // namespace overlab::report
