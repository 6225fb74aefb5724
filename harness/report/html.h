#pragma once

#include "report/subject.h"

namespace overlab::report {

struct HtmlOptions {
  /// Drawn above the subject on the same scale: a lab's starter, or an earlier trace. Its source
  /// is in the page too, so it must never be a reference or somebody else's work.
  const Subject* before = nullptr;
  std::string author;   ///< whose work this is
  std::string writeup;  ///< the text of writeup.md
};

/// One page that needs no other file and no network.
std::string render_html(const Subject& subject, const HtmlOptions& options = {});

}  // namespace overlab::report
