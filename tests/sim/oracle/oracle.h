#pragma once

#include <bitset>
#include <set>

#include "sim/oracle/program.h"

namespace overlab::oracle {

/// A program's order by brute force: each of CUDA's rules is tried on every pair of steps, and the
/// result is closed under transitivity.
class Oracle {
 public:
  enum class Rules { promised, promised_and_observed };

  explicit Oracle(const Program& program, Rules rules = Rules::promised);

  /// Whether one step's work ends before a later step's begins.
  bool ordered(int first, int second) const { return before_[work(second)][work(first)]; }
  /// Whether a step's work has ended when this call returns.
  bool done_on_return(int step, int call) const { return before_[leave(call)][work(step)]; }

  /// Pairs of steps that touch the same bytes in no order, one of them writing.
  std::set<std::pair<int, int>> races() const;

  /// Whether an upload of up to 24 KiB of pinned memory follows the work that writes its source
  /// only by the null stream's barrier. CUDA promises that order, but its driver reads such a
  /// source at once.
  bool may_read_early() const;

 private:
  // Each step is three moments.
  static int enter(int step) { return 3 * step; }
  static int work(int step) { return 3 * step + 1; }
  static int leave(int step) { return 3 * step + 2; }

  void link(int earlier, int later);
  bool holds_work_back(int first, int second) const;
  bool holds_host_back(int first, int second) const;
  bool host_awaits_own_work(const Step& step) const;
  /// The step that last recorded this step's event, or -1.
  int latest_record(int user) const;
  bool is_queued(int index) const;
  /// Whether `first` is an operation on `second`'s stream, or a record that the stream waits for.
  bool is_own_work(int first, int second) const;

  const Program& program_;
  bool observed_;
  std::vector<std::bitset<192>> before_;
};

using Contents = std::vector<std::vector<unsigned>>;

Contents initial_contents(const Program& program);
/// What the buffers hold after doing one step at a time, which is what every run of a program with
/// no race must give. A freed buffer is empty.
Contents final_contents(const Program& program);

}  // namespace overlab::oracle
