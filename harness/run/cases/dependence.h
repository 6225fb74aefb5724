#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "run/cases/run.h"

namespace overlab::cases {

/// Finds what a right output depends on, by running the program again with some results spoiled.
class Dependence {
 public:
  Dependence(const Trial& trial, const Run& run) : trial_(trial), run_(run) {}

  /// Whether the output is any less right without what these operations bring down.
  bool is_on(const std::set<Id>& deliveries) { return loss_of(deliveries) != Loss::nothing; }
  bool is_wrong_without(const std::set<Id>& deliveries) {
    return loss_of(deliveries) == Loss::the_answer;
  }

 private:
  enum class Loss : std::uint8_t { nothing, some_evidence, the_answer };

  Loss loss_of(const std::set<Id>& deliveries);
  bool is_less_right(const sandbox::Outcome& spoiled) const;

  const Trial& trial_;
  const Run& run_;
  std::map<std::set<Id>, Loss> known_;
};

}  // namespace overlab::cases
