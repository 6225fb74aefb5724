#pragma once

#include <optional>
#include <vector>

#include "run/cases/contenders.h"
#include "run/cases/dependence.h"
#include "run/cases/results.h"

namespace overlab::cases {

/// Finds what is wrong with a program although its output is right. The host may still finish what
/// comes down, so a difference there is never enough by itself.
class FlawFinder {
 public:
  FlawFinder(const Trial& trial, const Run& run, const Flows& flows, const ledger::Reader& ledger,
             const std::vector<Contender>& contenders, Dependence& dependence)
      : trial_(trial),
        run_(run),
        trace_(run.trace),
        flows_(flows),
        ledger_(ledger),
        contenders_(contenders),
        dependence_(dependence) {}

  /// `used` is the contender that the output depends on.
  std::optional<WrongAnswer> find(const Contender& used);

 private:
  std::optional<Attempt> pipeline_after(const Contender& baseline, const Contender& other) const;
  std::optional<WrongAnswer> leaning_on(const Contender& baseline, const Contender& other);
  std::optional<WrongAnswer> differing_from(const Contender& used, const Contender& unused) const;
  std::optional<WrongAnswer> fruitless_pipeline() const;
  std::optional<WrongAnswer> hidden_by_tolerance(const Attempt& used) const;

  bool brings_down_results_of(const Attempt& baseline, const Attempt& pipeline) const;
  std::uint64_t bytes_left_of(const Attempt& baseline, const Attempt& pipeline) const;
  PassValues values(const Attempt& attempt) const;
  std::string name_of(const Attempt& attempt) const;

  const Trial& trial_;
  const Run& run_;
  const Trace& trace_;
  const Flows& flows_;
  const ledger::Reader& ledger_;
  const std::vector<Contender>& contenders_;
  Dependence& dependence_;
};

}  // namespace overlab::cases
