// Two mistakes with a host function show up as races, skipped work and a wrong output. Each of
// those findings should name the mistake.
#include <fmt/core.h>

#include <set>

#include "judge/lab/lab.h"

namespace overlab::analysis {
namespace {

bool is_lab_host_function(const Window& window, Id node) {
  const Operation* operation = window.operation_of(node);
  return operation != nullptr && operation->kind == OperationKind::host_function &&
         operation->is_declared() && !operation->accesses.empty();
}

/// A host function that works on the very bytes that an earlier one from its line did, with no
/// new data in between.
Id with_shared_argument(const Window& window) {
  std::set<std::tuple<Id, std::uint64_t, std::uint64_t>> done;
  for (Id node = 0; node < window.size(); ++node) {
    if (!is_lab_host_function(window, node)) continue;
    const Access& data = window.operation_of(node)->accesses.front();
    const bool repeats = !done.emplace(window.site_of(node), data.address, data.size).second;
    const auto reads_its_twin = [&](const Need& need) {
      return need.flow && is_lab_host_function(window, need.first);
    };
    if (repeats && std::ranges::any_of(window.needs_of(node), reads_its_twin)) return node;
  }
  return none;
}

/// A host function whose results a download overwrites, and which had read no download itself.
const Need* ahead_of_its_download(const Scope& round) {
  const Window& window = round.window;
  const auto is_download = [&](Id node) {
    const Operation* operation = window.operation_of(node);
    return operation != nullptr && operation->kind == OperationKind::download;
  };
  for (const Need& need : window.needs) {
    if (!is_lab_host_function(window, need.first) || !is_download(need.second)) continue;
    const bool had_data =
        std::ranges::any_of(window.needs_of(need.first), is_download, &Need::first);
    if (!round.counts[need.first] && !had_data) return &need;
  }
  return nullptr;
}

void trace_back_in(const Scope& round, Findings& findings) {
  const Window& window = round.window;
  std::string cause;
  std::string help;
  Id function = with_shared_argument(window);
  if (function != none) {
    cause = "finds another chunk's values in its argument, which changed before it ran";
    help =
        "each call needs an argument of its own, which lives unchanged until the function has run";
  } else if (const Need* need = ahead_of_its_download(round)) {
    function = need->first;
    cause = fmt::format("is queued before the download at {} that brings its data",
                        findings.where(window.site_of(need->second)));
    help = "queue it after that download, on the same stream";
  } else {
    return;
  }
  const Id site = window.site_of(function);
  const Finding place = findings.at(site, Code::race, Severity::error);
  for (const Code code : {Code::race, Code::work_skipped, Code::wrong_result}) {
    for (Finding* finding : findings.errors(code)) {
      if (finding->file == place.file && finding->line == place.line) {
        if (code == Code::race) finding->message = "this host function " + cause;
        finding->help =
            code == Code::race ? help : fmt::format("this host function {}: {}", cause, help);
      } else {
        finding->help =
            fmt::format("the host function at {} {}: {}", findings.where(site), cause, help);
      }
    }
  }
}

}  // namespace

void trace_back_to_host_function(const Inquiry& inquiry, Findings& findings) {
  for (const Scope* round : inquiry.by_interest) trace_back_in(*round, findings);
}

}  // namespace overlab::analysis
