#pragma once

#include "capture/lines/resolver.h"
#include "run/compile/sources.h"

namespace overlab::check {

/// Turns the addresses that a runner sends into the student's own files and lines.
class SourceLines {
 public:
  SourceLines(const fs::path& object, const compile::Sources& sources);

  lines::Resolver& resolver() { return resolver_; }

  Site resolve(Site site);

 private:
  fs::path object_;
  lines::Resolver resolver_;
};

}  // namespace overlab::check
