#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/trace/lab_run.h"

// What only a whole program's trace has.
namespace overlab {

/// A `__device__`, `__constant__` or `__managed__` variable.
struct Variable {
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

/// A stretch of calls that the program named, with NVTX or as a step of PyTorch's profiler.
struct NamedRange {
  std::string name;
  Id first_call = 0;
  Id end_call = 0;
};

/// Pages of managed memory that the driver moved. No call asks for that unless it is a prefetch.
struct Migration {
  bool to_device = false;
  bool prefetched = false;
  Id device = 0;
  std::uint64_t bytes = 0;
  Nanos start = 0;
  Nanos end = 0;
};

/// How a program's output changed when one side of a race was held back.
struct Witness {
  Id delayed_site = none;
  Nanos delay = 0;
  std::string usual;  ///< the first line that differs
  std::string delayed;
};

/// How a traced program ended.
struct ProgramEnd {
  std::vector<std::string> command;
  int exit_code = 0;
  int signal = 0;
  /// It did not compile, ran past its time limit, or crashed before it called CUDA.
  std::optional<Failure> failure;
  std::optional<Witness> witness;

  bool ran() const { return !failure || failure->kind != Failure::Kind::compile; }
};

}  // namespace overlab
