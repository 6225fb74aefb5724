#include "judge/policy.h"

namespace overlab {

Policy Policy::for_lab(const Thresholds& thresholds) {
  Pricing pricing{.wait_cost = thresholds.wait_cost,
                  .slot_cost = thresholds.chain_cost,
                  .chain_cost = thresholds.chain_cost,
                  .note_cost = 0.02,
                  .chain_note_cost = 0.02};
  if (thresholds.model_overlap > 0) pricing.hidden_wait = Severity::error;
  return {.has_plan = true,
          .stops_at_failure = true,
          .thresholds = thresholds,
          .pricing = pricing,
          .early_time_read = Severity::warning,  // it spoils no output
          .never_recorded = Severity::note,
          .unpromised_release = Severity::warning,
          .stale_handle_help = ", and a global keeps its old handles when setup runs again"};
}

Policy Policy::for_program() {
  return {.pricing = {.wait_cost = 0.05,
                      .slot_cost = 0.05,
                      .chain_cost = 0.20,
                      .note_cost = 0.01,
                      .chain_note_cost = 0.20,
                      .least_cost = 50 * microsecond,
                      .dear_chain = Severity::warning,
                      .weighs_overlap = true,
                      .hidden_wait = Severity::warning,
                      .block_calls = 16'384,
                      .most_lines = 128,
                      .most_lines_from_blocks = 32},
          // A program may mean to run something beside its capture.
          .capture_escape = Severity::warning};
}

Policy Policy::for_case(const Thresholds& thresholds, CasePolicy asked) {
  Policy policy = for_program();
  policy.thresholds = thresholds;
  policy.graded = asked;
  policy.early_time_read = Severity::warning;  // it spoils no answer
  policy.failed_clean_up = Severity::warning;
  return policy;
}

Policy Policy::for_pass(const Thresholds& thresholds) {
  Policy policy = for_lab(thresholds);
  policy.pricing.hidden_wait.reset();
  return policy;
}

}  // namespace overlab
