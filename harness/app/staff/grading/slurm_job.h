#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What overlab says to Slurm's commands, and how it reads their answers.
namespace overlab::grading {

struct SlurmJob {
  std::string id;
  std::string cluster;  ///< empty for the local one; another may give its own job the same id

  /// From what sbatch printed, or from `str()`. Nothing if no line names a job.
  static std::optional<SlurmJob> parse(std::string_view text);
  /// "42", or "42;cluster".
  std::string str() const;
  /// What a person types to cancel it.
  std::string scancel_line() const;
};

struct JobState {
  /// A job has ended only if Slurm says so: any other answer, or none, leaves it unknown.
  enum class Kind : std::uint8_t { at_work, ended, unknown };
  Kind kind = Kind::unknown;
  std::string detail;  ///< "1 pending, 3 running", or why it is unknown
};

/// Runs sbatch with these arguments. Throws MachineError.
SlurmJob submit_job(const std::vector<std::string>& arguments);

JobState state_of(const SlurmJob& job);

/// False if scancel failed.
bool cancel(const SlurmJob& job);

}  // namespace overlab::grading
