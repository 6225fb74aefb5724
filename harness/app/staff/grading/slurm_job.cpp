#include "app/staff/grading/slurm_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/sandbox/process.h"
#include "base/text.h"

namespace overlab::grading {
namespace {

using Words = std::vector<std::string>;

void require_program(const std::string& name) {
  if (sandbox::find_program(name).empty())
    throw MachineError("{} is not on PATH; use --slurm on a cluster's login node", name);
}

/// A user's defaults, such as SQUEUE_PARTITION or SLURM_CLUSTERS, could hide the job from squeue
/// and scancel, or point them at another cluster's.
Words without_defaults() {
  Words words{"env", "-u", "SLURM_CLUSTERS"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name = split(*entry, '=').front();
    if (name.starts_with("SQUEUE_") || name.starts_with("SCANCEL_"))
      words.insert(words.end(), {"-u", name});
  }
  return words;
}

sandbox::Outcome ask_about(const SlurmJob& job, const std::string& program,
                           const Words& arguments) {
  require_program(program);
  Words words = without_defaults();
  words.push_back(program);
  if (!job.cluster.empty()) words.push_back("--clusters=" + job.cluster);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return sandbox::run({.argv = std::move(words),
                       .streams = sandbox::Streams::separate,
                       .limits = {.time = std::chrono::minutes(2)}});
}

/// "42[;CLUSTER]", or where a site's wrapper drops --parsable, "Submitted batch job 42[ on cluster
/// CLUSTER]".
std::optional<SlurmJob> job_in_line(std::string_view line) {
  constexpr std::string_view sentence = "Submitted batch job ";
  std::string_view separator = ";";
  if (line.starts_with(sentence)) {
    line.remove_prefix(sentence.size());
    separator = " on cluster ";
  }
  const std::size_t end = line.find(separator);
  SlurmJob job{.id = std::string(line.substr(0, end))};
  if (end != line.npos) job.cluster = line.substr(end + separator.size());
  return all_digits(job.id) ? std::optional(job) : std::nullopt;
}

JobState unknown_because(std::string_view why) {
  return {JobState::Kind::unknown, std::string(why.substr(0, why.find('\n')))};
}

/// `listing` has a line for each task, with its state.
JobState state_in(const std::string& listing) {
  static const std::set<std::string_view> endings{"BOOT_FAIL",     "CANCELLED", "COMPLETED",
                                                  "DEADLINE",      "FAILED",    "NODE_FAIL",
                                                  "OUT_OF_MEMORY", "TIMEOUT"};
  std::map<std::string, int> counts;
  std::string stray;
  for (const std::string& line : split(listing, '\n')) {
    const std::string_view state = trim(line);
    if (state.empty() || state.starts_with("CLUSTER: ") || endings.contains(state)) continue;
    if (state.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == state.npos) {
      ++counts[to_lower(state)];
    } else {
      stray = state;
    }
  }
  Words parts;
  for (const auto& [state, count] : counts) parts.push_back(fmt::format("{} {}", count, state));
  if (!parts.empty()) return {JobState::Kind::at_work, join(parts, ", ")};
  return stray.empty() ? JobState{JobState::Kind::ended} : unknown_because(stray);
}

}  // namespace

std::optional<SlurmJob> SlurmJob::parse(std::string_view text) {
  std::optional<SlurmJob> last;  // a site's banner may come before or after
  for (const std::string& line : split(text, '\n')) {
    if (std::optional<SlurmJob> job = job_in_line(trim(line))) last = std::move(job);
  }
  return last;
}

std::string SlurmJob::str() const { return cluster.empty() ? id : id + ';' + cluster; }

std::string SlurmJob::scancel_line() const {
  return cluster.empty() ? "scancel " + id : fmt::format("scancel --clusters={} {}", cluster, id);
}

SlurmJob submit_job(const Words& arguments) {
  require_program("sbatch");
  Words words{"sbatch", "--parsable"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const sandbox::Outcome outcome =
      sandbox::run({.argv = std::move(words), .streams = sandbox::Streams::separate});
  // With --wait, sbatch ends with the status of a job that it did submit.
  if (const std::optional<SlurmJob> job = SlurmJob::parse(outcome.output)) return *job;
  if (!outcome.succeeded()) throw MachineError("sbatch refused the job: {}", trim(outcome.errors));
  throw MachineError(
      "sbatch named no job, so overlab cannot follow one; look at `squeue --me` before you try "
      "again. It said: {}",
      trim(outcome.output + outcome.errors));
}

JobState state_of(const SlurmJob& job) {
  const sandbox::Outcome outcome =
      ask_about(job, "squeue", {"--noheader", "--array", "--format=%T", "--jobs=" + job.id});
  const std::string_view errors = trim(outcome.errors);
  // Slurm forgets a job some minutes after its end.
  if (contains(errors, "Invalid job id")) return {JobState::Kind::ended};
  if (!outcome.succeeded())
    return unknown_because(errors.empty() ? "squeue " + outcome.describe() : std::string(errors));
  JobState state = state_in(outcome.output);
  const bool complained = contains(errors, "error") || contains(errors, "fatal");
  return state.kind == JobState::Kind::ended && complained ? unknown_because(errors) : state;
}

bool cancel(const SlurmJob& job) { return ask_about(job, "scancel", {job.id}).succeeded(); }

}  // namespace overlab::grading
