#pragma once

#include <string>
#include <vector>

#include "base/error.h"

// A whole class, from a course system's download to the sheet that goes back.
//
//   download, roster, overrides -> Plan -> Marker, once a student -> Rows -> outputs
//
// The Marker keeps each result in the Journal and runs only what has no current one, so resuming,
// rescoring and merging the work of Slurm's tasks are all the same pass.
namespace overlab::grading {

struct SlurmRequest {
  bool wanted = false;
  int tasks = 1;
  std::string partition;
  std::string account;
  std::string gres;  ///< by default one GPU, or none for the simulator
  std::string time;
  std::vector<std::string> extra;  ///< more of sbatch's options
  int task = -1;                   ///< set in a task: which share of the class is its own
};

/// The command line of `grade`.
struct GradeRequest {
  std::string submissions;
  std::vector<std::string> labs;
  std::string assignment;
  std::string course;
  std::string out;
  std::string roster;
  std::string groups;
  std::string column;
  std::string encoding;  ///< of the sheets and file names that are not Unicode
  std::string backend;   ///< "gpu", "sim", or empty when not given
  int jobs = 0;          ///< 0: as many as there are cores
  double timeout = 0;    ///< seconds; 0: as `check` has it
  std::string only;
  bool rerun = false;
  bool rescore = false;
  bool replace_grades = false;
  bool no_sandbox = false;
  bool one_student = false;  ///< all the files are one student's, whatever they look like
  SlurmRequest slurm;
};

/// Shows progress on stderr and the summary on stdout.
Exit grade(GradeRequest request);

}  // namespace overlab::grading
