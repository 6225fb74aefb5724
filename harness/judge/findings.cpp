#include "judge/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/managed.h"

namespace overlab::analysis {
namespace {

constexpr std::size_t most_marks = 400;
constexpr std::size_t most_callers = 2;
constexpr std::size_t longest_name = 60;

std::string shortened(std::string_view name) {
  return std::string(name.substr(0, longest_name)) + (name.size() > longest_name ? "..." : "");
}

std::string caller_of(const Trace& trace, Id site) {
  if (site == none || trace.sites[site].frames.empty()) return "";
  return trace.sites[site].frames.front().function;
}

}  // namespace

Findings::Findings(const Trace& trace) : trace_(trace) {
  std::map<std::pair<std::string, int>, Id> lines;
  for (Id site = 0; site < trace.sites.size(); ++site) {
    const Frame* frame = trace.frame(site);
    const auto key = frame != nullptr ? std::pair(frame->file, frame->line)
                                      : std::pair(caller_of(trace, site), 0);
    line_of_site_.push_back(lines.try_emplace(key, lines.size()).first->second);
  }
}

Line Findings::line_of(Id site, Id call_name) const {
  if (site == none) return {none, call_name};
  return {line_of_site_[site], trace_.frame(site) != nullptr ? none : call_name};
}

Finding Findings::at(Id site, Code code, Severity severity) const {
  if (site == none) return {.code = code, .severity = severity};
  return at(trace_.sites[site], code, severity);
}

Finding Findings::at(const Site& site, Code code, Severity severity) {
  Finding finding{.code = code, .severity = severity};
  for (const Frame& frame : site.frames) {
    if (frame.line <= 0 || (frame.line == finding.line && frame.file == finding.file)) continue;
    if (finding.line == 0) {
      finding.file = frame.file;
      finding.line = frame.line;
    } else if (finding.related.size() < most_callers) {
      finding.related.push_back({frame.file, frame.line, "called from here"});
    }
  }
  return finding;
}

Finding Findings::of(const Failure& failure) {
  Code code = Code::crash;
  if (failure.kind == Failure::Kind::compile) code = Code::compile_error;
  if (failure.kind == Failure::Kind::forbidden) code = Code::forbidden;
  if (failure.kind == Failure::Kind::timeout) code = Code::timeout;
  Finding finding = at(failure.site, code, Severity::error);
  finding.message = failure.message;
  finding.help = failure.help;
  finding.detail = failure.detail;
  return finding;
}

Finding Findings::in(const std::string& function, Code code, Severity severity) const {
  Finding finding{.code = code, .severity = severity, .file = trace_.lab->solution};
  const auto entry = trace_.lab->entry_points.find(function);
  if (entry != trace_.lab->entry_points.end() && entry->second.line > 0) {
    finding.file = entry->second.file;
    finding.line = entry->second.line;
  }
  return finding;
}

Related Findings::related(Id site, std::string message) const {
  const Frame* frame = trace_.frame(site);
  if (frame == nullptr) return {.message = std::move(message)};
  return {frame->file, frame->line, std::move(message)};
}

std::string Findings::where(Id site) const {
  if (const Frame* frame = trace_.frame(site)) return fmt::format("line {}", frame->line);
  const std::string caller = caller_of(trace_, site);
  return caller.empty() ? "another call" : shortened(caller);
}

std::string Findings::here(const Call& call) const {
  if (trace_.frame(call.site) != nullptr) return "here";
  const std::string caller = caller_of(trace_, call.site);
  return fmt::format("in {}{}{}", trace_.name(call.name), caller.empty() ? "" : " under ", caller);
}

void Findings::add(Line line, Finding finding) {
  const auto [found, added] = index_.try_emplace({line, finding.code}, findings_.size());
  if (added) {
    findings_.emplace_back(line, std::move(finding));
  } else if (Finding& kept = findings_[found->second].second; finding.severity < kept.severity) {
    kept = std::move(finding);
  }
}

void Findings::absorb(Findings other, Severity most) {
  for (auto& [line, finding] : other.findings_) {
    finding.severity = std::max(finding.severity, most);
    add(line, std::move(finding));
  }
}

bool Findings::has_error() const {
  return std::ranges::any_of(
      findings_, [](const auto& entry) { return entry.second.severity == Severity::error; });
}

bool Findings::has_error(Code code) const {
  return std::ranges::any_of(findings_, [&](const auto& entry) {
    return entry.second.code == code && entry.second.severity == Severity::error;
  });
}

bool Findings::has_wrong_answer() const {
  return std::ranges::any_of(findings_, [](const auto& entry) {
    return is_about_the_answer(entry.second.code) && entry.second.severity == Severity::error;
  });
}

Finding* Findings::first_error(Code code) {
  const std::vector<Finding*> found = errors(code);
  return found.empty() ? nullptr : found.front();
}

std::vector<Finding*> Findings::errors(Code code) {
  std::vector<Finding*> found;
  for (auto& [line, finding] : findings_) {
    if (finding.code == code && finding.severity == Severity::error) found.push_back(&finding);
  }
  return found;
}

std::vector<Finding> Findings::take() && {
  const auto explained = [&](Line line, const Finding& finding) {
    if (category_of(finding.code) != Category::slow_line) return false;
    for (auto other = index_.lower_bound({line, Code::pageable_copy});
         other->first.second != finding.code; ++other) {
      if (findings_[other->second].second.severity <= finding.severity) return true;
    }
    return false;
  };
  std::vector<Finding> kept;
  for (const auto& [line, finding] : findings_) {
    if (!explained(line, finding)) kept.push_back(finding);
  }
  return kept;
}

void mark(std::vector<Id>& ids, Id id) {
  if (id != none && ids.size() < most_marks) ids.push_back(id);
}

std::string describe(const Trace& trace, const Operation& operation) {
  if (model::is_prefetch(trace, operation)) {
    return operation.kind == OperationKind::upload ? "prefetch" : "prefetch to the host";
  }
  const std::string name = shortened(trace.name(operation.name));
  switch (operation.kind) {
    case OperationKind::kernel:
      return name.empty() ? "kernel" : fmt::format("kernel {}", name);
    case OperationKind::upload:
      return "upload";
    case OperationKind::download:
      return "download";
    case OperationKind::device_copy:
    case OperationKind::host_copy:
      return "copy";
    case OperationKind::memset:
      return "memset";
    case OperationKind::host_function:
      return name.empty() ? "host function" : fmt::format("host function {}", name);
    case OperationKind::host_work:
      break;
  }
  if (is_host_access(operation)) return name;
  return name.empty() || operation.noticed ? "write by the host" : fmt::format("call of {}", name);
}

std::string on_device(const Trace& trace, const Operation& operation) {
  const bool several = std::ranges::any_of(
      trace.streams, [&](const Stream& stream) { return stream.device != operation.device; });
  return several ? fmt::format(" on device {}", operation.device) : "";
}

std::string times(std::uint64_t count) {
  return count == 1 ? "once" : fmt::format("{} times", count);
}

}  // namespace overlab::analysis
