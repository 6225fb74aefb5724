#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judge/lab/lab.h"

namespace overlab::analysis {
namespace {

/// How far a stage fell short of the plan.
struct Shortfall {
  Stage stage;
  std::uint64_t planned = 0;
  std::uint64_t used = 0;  ///< what reached the output
  std::uint64_t done = 0;  ///< what ran at all
  Id site = none;
  bool by_host_function = false;
};

/// A few values may reach the device as the arguments of a solution's own kernel, which reads
/// nothing and stores them. All such kernels together count for what one launch can carry.
std::uint64_t bytes_passed_by_value(const Scope& round) {
  constexpr std::uint64_t most_in_arguments = 4096;
  std::uint64_t passed = 0;
  for (Id node = 0; node < round.window.size(); ++node) {
    const Operation* kernel = round.window.operation_of(node);
    if (!round.counts[node] || kernel->kind != OperationKind::kernel || kernel->is_declared())
      continue;
    if (!std::ranges::all_of(kernel->accesses, &Access::writes)) continue;
    std::uint64_t stored = 0;
    for (const Access& access : kernel->accesses) stored += access.size * access.rows;
    if (stored <= most_in_arguments) passed += stored;
  }
  return std::min(passed, most_in_arguments);
}

std::vector<Shortfall> shortfalls(const Scope& round) {
  std::map<Stage, Shortfall> stages;
  for (const PlanStep& step : round.job.plan) stages[stage_of(step)].planned += step.amount;
  for (Id node = 0; node < round.window.size(); ++node) {
    const Operation* operation = round.window.operation_of(node);
    if (operation == nullptr) continue;
    const auto found = stages.find(stage_of(round.trace, *operation));
    if (found == stages.end()) continue;
    found->second.done += operation->amount;
    found->second.by_host_function |= operation->kind == OperationKind::host_function;
    if (found->second.site == none || round.counts[node]) {
      found->second.site = round.window.site_of(node);
    }
  }
  std::vector<Shortfall> result;
  for (auto& [stage, shortfall] : stages) {
    const auto found = round.stages.find(stage);
    if (found != round.stages.end()) shortfall.used = std::llround(found->second.amount);
    if (stage.first == OperationKind::upload) shortfall.used += bytes_passed_by_value(round);
    shortfall.stage = stage;
    // Other sorts of work have more than one right form: a memset may be a copy of zeros.
    const bool required = is_transfer(stage.first) || !stage.second.empty();
    if (required && shortfall.used < shortfall.planned) result.push_back(shortfall);
  }
  return result;
}

/// The lab kernel that works on host memory directly, if one does.
Id kernel_on_host_memory(const Scope& round) {
  for (Id node = 0; node < round.window.size(); ++node) {
    const Operation* operation = round.window.operation_of(node);
    if (!round.counts[node] || operation->kind != OperationKind::kernel) continue;
    for (const Access& access : operation->accesses) {
      if (access.memory == Memory::pinned || access.memory == Memory::managed) return node;
    }
  }
  return none;
}

/// A copy that reads an output which nothing has written, or overwrites an input: its two pointers
/// are swapped. CUDA goes by the addresses, so it does not fail.
std::optional<Finding> swapped_copy(const Scope& round, const Findings& findings) {
  const bool downloads = round.stages.contains({OperationKind::download, ""});
  const bool uploads = round.stages.contains({OperationKind::upload, ""});
  const auto holder = [&](const Access& access, bool output) -> const LabBuffer* {
    for (const LabBuffer& buffer : round.phase.buffers) {
      if (buffer.output == output && access.address - buffer.address < buffer.size) return &buffer;
    }
    return nullptr;
  };
  for (Id node = 0; node < round.window.size(); ++node) {
    const Operation* copy = round.window.operation_of(node);
    if (copy == nullptr || !is_transfer(copy->kind)) continue;
    for (const Access& access : copy->accesses) {
      const LabBuffer* buffer = holder(access, !access.writes());
      if (buffer == nullptr || holder(access, access.writes()) != nullptr ||
          (access.writes() ? uploads : downloads)) {
        continue;
      }
      Finding finding =
          findings.at(round.window.site_of(node), Code::work_skipped, Severity::error);
      finding.message = fmt::format("this copy goes the wrong way: it {} job.{}",
                                    access.writes() ? "overwrites" : "reads", buffer->name);
      finding.help = "a copy takes its destination first, and then its source";
      return finding;
    }
  }
  return std::nullopt;
}

std::string help_for_kernel(const Shortfall& gap) {
  if (gap.done == 0)
    return fmt::format("the output has to come from {}, in every run", gap.stage.second);
  if (gap.by_host_function) {
    return "queue one for every chunk, after its download; it runs later, so it needs an argument "
           "of its own, with the chunk's offset and count, that lives until then";
  }
  if (gap.done < gap.planned) {
    return "cover the remainder when the size does not divide by the chunks, and round the number "
           "of blocks up";
  }
  return "it is given enough elements, so check its pointers: each chunk needs its own offset, and "
         "the next stage has to read what this one wrote";
}

/// `alone` says that no other stage falls short.
Finding describe_shortfall(const Scope& round, const Shortfall& gap, bool alone,
                           const Findings& findings) {
  Finding finding = gap.site != none ? findings.at(gap.site, Code::work_skipped, Severity::error)
                                     : findings.in("run", Code::work_skipped, Severity::error);
  const auto& [kind, name] = gap.stage;
  const std::size_t passes = planned_passes(round.job, gap.stage);
  if (is_transfer(kind)) {
    finding.message = fmt::format(
        "only {} of {} bytes are {} on their way to the output ({})", gap.used, gap.planned,
        kind == OperationKind::upload ? "uploaded" : "downloaded", round.job.label);
    finding.help = "every run has new inputs: copy all of each chunk, and give sizes in bytes";
  } else if (passes > 1 && gap.used > 0 && gap.used == gap.done &&
             gap.used * passes % gap.planned == 0 && alone) {
    finding.message =
        fmt::format("the data goes through {} {}, and has to {} ({})", name,
                    times(gap.used * passes / gap.planned), times(passes), round.job.label);
    finding.help = "launch every pass, each on what the one before it wrote";
  } else {
    finding.message = fmt::format(
        "only {} of {} elements reach the output through {}{} ({})", gap.used, gap.planned, name,
        passes > 1 ? fmt::format(", over its {} passes", passes) : "", round.job.label);
    finding.help = help_for_kernel(gap);
  }
  return finding;
}

}  // namespace

bool skips_work(const Scope& round) { return !shortfalls(round).empty(); }

void find_skipped_work(const Scope& round, Findings& findings) {
  const std::vector<Shortfall> gaps = shortfalls(round);
  if (gaps.empty()) return;

  const auto is_copy = [](const Shortfall& gap) { return is_transfer(gap.stage.first); };
  const Id direct = kernel_on_host_memory(round);
  if (direct != none && std::ranges::all_of(gaps, is_copy)) {
    const Id site = round.window.site_of(direct);
    Finding finding = findings.at(site, Code::wrong_technique, Severity::error);
    finding.message = "this kernel works on host memory directly, so its copies are skipped";
    finding.help = "copy each chunk to the device and back; overlapping those copies is the lab";
    findings.add(findings.line_of(site, none), std::move(finding));
    return;
  }

  if (std::optional<Finding> swapped = swapped_copy(round, findings)) {
    findings.add({none, none}, std::move(*swapped));
    return;
  }

  // One gap starves the stages around it. The cause is a stage that did too little by itself, a
  // kernel before a copy; and one finding is enough for all rounds.
  const Shortfall& cause = *std::ranges::min_element(gaps, {}, [&](const Shortfall& gap) {
    return std::pair(gap.done >= gap.planned, is_copy(gap));
  });
  findings.add({none, none}, describe_shortfall(round, cause, gaps.size() == 1, findings));
}

}  // namespace overlab::analysis
