#pragma once

#include <optional>
#include <string>

#include "app/cli/command.h"
#include "app/staff/authoring/package.h"

namespace overlab::cli {

/// Which overlab a handout or an autograder carries.
struct PackageOptions {
  std::string package;
  bool source = false;

  void bind(Arguments& arguments);

  /// Nothing stands for the source. Says so on stderr if that was not asked for.
  std::optional<authoring::Package> choose() const;
};

}  // namespace overlab::cli
