#pragma once

#include <string>
#include <vector>

#include "capture/ledger/ledger.h"
#include "run/cases/attempt.h"

// Holds one pass's results against another's, where no checker says what they should be.
namespace overlab::cases {

/// The values that an attempt moved. Both are empty if some were not kept.
struct PassValues {
  std::vector<std::string> inputs;
  std::vector<std::string> results;  ///< the largest first
};

PassValues values_of(const Trace& trace, const Flows& flows, const ledger::Reader& ledger,
                     const Attempt& attempt);

/// Whether there is a result for each element of the input, and not only partial sums.
bool is_elementwise(const PassValues& values);

/// Whether each of its inputs is one of the other's, or the start of one.
bool has_inputs_of(const PassValues& values, const PassValues& other);

struct Likeness {
  enum class Kind : std::uint8_t {
    unrelated,  ///< another job's results, or in another form
    agrees,     ///< but for rounding
    differs,    ///< part of it is the very same, and part is far off
    stops_short,
  };

  Kind kind = Kind::unrelated;
  std::uint64_t byte = 0;  ///< where it differs or stops
  double far_share = 0;    ///< of its values

  bool is_flawed() const { return kind == Kind::differs || kind == Kind::stops_short; }
};

/// Whether the flaw cannot be the host's to put right, as it is where each piece has a scan of its
/// own: few results are off or missing, or part of the input was never used.
bool is_a_slip(const Likeness& flaw, const PassValues& values, const PassValues& wanted);

/// Of the array among `actual` that comes closest. The type of the elements need not be known.
Likeness compare_results(const std::string& expected, const std::vector<std::string>& actual);

}  // namespace overlab::cases
