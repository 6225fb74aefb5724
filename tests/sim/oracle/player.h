#pragma once

#include <array>

#include "sim/oracle/oracle.h"
#include "sim/runtime/device/device.h"

namespace overlab::oracle {

/// One run of a program.
struct Played {
  Id first_call = 0;
  std::vector<Id> last_calls;  ///< by step, in the recorder's trace
  Contents contents;
};

/// Runs programs through the CUDA runtime, recording only their steps. Throws if a call fails.
class Player {
 public:
  Player();

  Played play(const Program& program);

 private:
  void prepare(const Program& program);
  void make_call(const Step& step);
  Contents collect();

  unsigned* address_of(const Cells& cells) const;

  int cell_words_ = 0;
  std::array<unsigned*, buffer_count> buffers_{};
  std::array<cudaStream_t, stream_count> streams_{};
  std::array<cudaEvent_t, event_count> events_{};
  std::vector<unsigned> pageable_;
};

}  // namespace overlab::oracle
