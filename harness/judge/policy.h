#pragma once

#include <limits>
#include <optional>

#include "judge/finding.h"

namespace overlab {

/// The settings by which a lab's speed is judged. Costs are shares of the ideal time.
struct Thresholds {
  double model_overlap = 0.75;    ///< 0 when the lab is not about overlap
  double measured_overlap = 0.5;  ///< 0 skips the confirmation
  double wait_cost = 0.05;        ///< a host wait or null-stream barrier is an error from here
  double chain_cost = 0.20;       ///< so is a shared stream, a needless event or a wait for a slot
};

/// When a line that holds work back is reported. Costs are shares of the time that is possible.
struct Pricing {
  double wait_cost = 0;   ///< a host wait or null-stream barrier is dear from here
  double slot_cost = 0;   ///< so is a wait after which a buffer is used again
  double chain_cost = 0;  ///< so is a shared stream or a needless event
  double note_cost = 0;   ///< a cheaper line is not worth a note
  double chain_note_cost = 0;
  Nanos least_cost = 0;  ///< less than this is the price of the calls themselves
  Severity dear_chain = Severity::error;
  /// Whether a line is also held against the overlap that is left beside it. A shared stream or a
  /// wait for a slot, which every pipeline has, is then dear only where it costs more than that.
  bool weighs_overlap = false;
  /// Of a pageable copy, or of a wait that nobody asked for, that costs `least_cost`.
  std::optional<Severity> hidden_wait;
  /// A longer scope is priced from blocks of this many calls, and only its dearest lines are.
  Id block_calls = none;
  std::size_t most_lines = std::numeric_limits<std::size_t>::max();
  std::size_t most_lines_from_blocks = 0;
};

/// What a lab asks of one run of a whole program.
struct CasePolicy {
  int pieces = 4;      ///< of the ideal pipeline
  bool speed = false;  ///< whether this is the run on which speed is judged
};

/// All that differs between judging a lab's solution and judging any other program.
struct Policy {
  /// A lab knows its buffers, every byte that its work touches, and the pipeline to aim for.
  static Policy for_lab(const Thresholds& thresholds);
  /// The host's own use of a program's memory is unseen, and so may be what its kernels touch.
  static Policy for_program();
  /// For the order of a whole program that is being graded.
  static Policy for_case(const Thresholds& thresholds, CasePolicy asked);
  /// For the speed of one of its passes: a lab's, except that a line matters only by what it costs.
  static Policy for_pass(const Thresholds& thresholds);

  /// Whether there is a plan to hold the work against. Then only work that feeds the output counts,
  /// it is priced on the model device, and all of it must be joined.
  bool has_plan = false;
  /// Whether a crash, a fault or lost work is the only finding, until it is mended.
  bool stops_at_failure = false;
  Thresholds thresholds;
  Pricing pricing;
  /// With one, the pass that gave the answer is priced in place of the phases.
  std::optional<CasePolicy> graded;

  Severity early_time_read = Severity::error;
  /// Of a call that fails to release or destroy something.
  Severity failed_clean_up = Severity::error;
  Severity capture_escape = Severity::error;
  /// Of a wait for an event that is never recorded, when no race shows harm.
  Severity never_recorded = Severity::error;
  /// Of a release that waits for the work on its memory in practice, though not by promise.
  std::optional<Severity> unpromised_release;
  std::string_view stale_handle_help;
};

}  // namespace overlab
