#include "judge/finding.h"

#include <algorithm>
#include <array>

namespace overlab {
namespace {

constexpr auto codes = std::to_array<std::string_view>(
    {"compile-error", "forbidden", "crash", "timeout", "cuda-error", "empty-wait", "race",
     "unfinished-work", "work-skipped", "wrong-result", "pageable-copy", "implicit-sync",
     "early-sync", "default-stream", "false-dependency", "wrong-technique", "no-overlap", "leak"});
static_assert(codes.size() == static_cast<std::size_t>(Code::leak) + 1);

constexpr auto severities = std::to_array<std::string_view>({"error", "warning", "note"});

template <typename Enum>
std::optional<Enum> parse(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view to_string(Code code) { return codes[static_cast<std::size_t>(code)]; }

std::string_view to_string(Severity severity) {
  return severities[static_cast<std::size_t>(severity)];
}

std::optional<Code> parse_code(std::string_view name) { return parse<Code>(codes, name); }

std::optional<Severity> parse_severity(std::string_view name) {
  return parse<Severity>(severities, name);
}

std::vector<std::string> code_names() { return {codes.begin(), codes.end()}; }

}  // namespace overlab
