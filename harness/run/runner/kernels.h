#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/record/work.h"
#include "lab_api/definition.h"

namespace overlab::runner {

/// A driver's description in the recorder's terms.
record::Work to_work(std::string name, const lab::Work& work);

/// Tells the recorder what the launches of a lab's kernels do.
class Kernels {
 public:
  /// While one lives, this thread's launches are recorded as `work`.
  class Disguise {
   public:
    explicit Disguise(const record::Work& work);
    Disguise(const Disguise&) = delete;
    Disguise& operator=(const Disguise&) = delete;
    ~Disguise();
  };

  void add(const lab::Definition& lab);
  std::optional<record::Work> describe(const record::Launch& launch) const;

 private:
  struct Known {
    const lab::KernelInfo* info;
    std::string symbol;
  };

  std::vector<Known> known_;
};

}  // namespace overlab::runner
