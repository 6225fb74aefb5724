#pragma once

#include <cstdint>

#include "model/trace/ids.h"

// `overlab-replay LEDGER SCRIPT FILE...` does some of a program's operations again, without the
// program. The script is a file of ScriptSteps. It exits with 0 only if it did them all.
namespace overlab::sim {

inline constexpr const char* replay_program = "overlab-replay";

/// Its exit status when a kernel fails an assertion or traps. It is 1 for any other problem.
inline constexpr int refused_status = 3;

/// What memory holds that no step has written: a NaN as a float or a double.
inline constexpr char poison_byte = '\xFF';

struct ScriptStep {
  enum class Kind : std::uint32_t {
    load,    ///< to memory, from that offset of a file
    store,   ///< to that offset of a file, from memory
    move,    ///< within memory
    fill,    ///< by a memset's recipe
    launch,  ///< by a launch's recipe
  };

  Kind kind = Kind::move;
  Id subject = 0;  ///< the file's position among the arguments, or the recipe's operation
  std::uint64_t to = 0;
  std::uint64_t from = 0;
  std::uint64_t size = 0;
};

}  // namespace overlab::sim
