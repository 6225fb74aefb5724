#pragma once

namespace overlab {

/// The settings by which a lab's speed is judged. Costs are shares of the ideal time.
struct Thresholds {
  double model_overlap = 0.75;    ///< 0 when the lab is not about overlap
  double measured_overlap = 0.5;  ///< 0 skips the confirmation
  double wait_cost = 0.05;        ///< a host wait or null-stream barrier is an error from here
  double chain_cost = 0.20;       ///< so is a shared stream, a needless event or a wait for a slot
};

}  // namespace overlab
