#pragma once

#include <map>
#include <set>

#include "run/cases/run.h"

namespace overlab::cases {

/// Finds what a right output depends on, by running the program again with some results spoiled.
class Dependence {
 public:
  Dependence(const Trial& trial, const Run& run) : trial_(trial), run_(run) {}

  /// Whether the output is any less right without what these operations bring down.
  bool is_on(const std::set<Id>& deliveries);

 private:
  bool is_less_right(const Run& spoiled) const;

  const Trial& trial_;
  const Run& run_;
  std::map<std::set<Id>, bool> known_;
};

}  // namespace overlab::cases
