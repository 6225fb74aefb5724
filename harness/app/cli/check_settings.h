#pragma once

#include <string>

#include "app/cli/command.h"
#include "run/check/check.h"

namespace overlab::cli {

/// The options that `check` and `verify` share.
class CheckSettings {
 public:
  void bind(Arguments& arguments);
  /// Throws InputError.
  check::Options options() const;

 private:
  std::string backend_ = "auto";
  double timeout_ = std::chrono::duration<double>(check::Options().timeout).count();
  std::string seed_;
  bool sandbox_ = false;
  std::string copy_engines_ = std::to_string(model::DeviceModel().copy_engines);
  double bus_ = model::DeviceModel().bytes_per_ns;
};

}  // namespace overlab::cli
