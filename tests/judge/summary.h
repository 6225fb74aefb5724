#pragma once

#include <string>

#include "judge/analysis.h"

namespace overlab::test {

/// "error race 12; warning leak 3", without the notes.
inline std::string summary(const Analysis& analysis) {
  std::string text;
  for (const Finding& finding : analysis.findings) {
    if (finding.severity == Severity::note) continue;
    if (!text.empty()) text += "; ";
    text += std::string(to_string(finding.severity)) + " " + std::string(to_string(finding.code)) +
            " " + std::to_string(finding.line);
  }
  return text;
}

}  // namespace overlab::test
