#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "lab_api/definition.h"
#include "model/trace/lab_run.h"

namespace overlab::check {

/// A lab's driver, loaded into this process for good. It is the course's code, and trusted.
class Driver {
 public:
  /// Throws InputError, naming `source`, if the driver does not describe a lab.
  Driver(fs::path object, const fs::path& source);

  const fs::path& object() const { return object_; }
  const lab::Definition& definition() const { return *definition_; }

  std::vector<LabJob> jobs() const;
  /// The names of the lab's kernels, by symbol.
  std::map<std::string, std::string> kernel_symbols() const;
  /// The most that one round's outputs take.
  std::uint64_t output_bytes() const;

 private:
  fs::path object_;
  const lab::Definition* definition_ = nullptr;
};

}  // namespace overlab::check
