#include "judge/finding.h"

#include <algorithm>
#include <array>

namespace overlab {
namespace {

struct CodeInfo {
  std::string_view name;
  Category category;
};

constexpr auto codes = std::to_array<CodeInfo>({
    {"compile-error", Category::stopped},
    {"forbidden", Category::stopped},
    {"crash", Category::stopped},
    {"timeout", Category::stopped},
    {"cuda-error", Category::wrong_answer},
    {"empty-wait", Category::wrong_answer},
    {"race", Category::wrong_answer},
    {"unfinished-work", Category::wrong_answer},
    {"work-skipped", Category::wrong_answer},
    {"wrong-result", Category::wrong_answer},
    {"pageable-copy", Category::slow_line},
    {"implicit-sync", Category::slow_line},
    {"early-sync", Category::slow_line},
    {"default-stream", Category::slow_line},
    {"false-dependency", Category::slow_line},
    {"page-migration", Category::other},
    {"wrong-technique", Category::other},
    {"no-overlap", Category::other},
    {"leak", Category::other},
});
static_assert(codes.size() == static_cast<std::size_t>(Code::leak) + 1);

constexpr auto severities = std::to_array<std::string_view>({"error", "warning", "note"});

template <typename Enum>
std::optional<Enum> parse(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view to_string(Code code) { return codes[static_cast<std::size_t>(code)].name; }

Category category_of(Code code) { return codes[static_cast<std::size_t>(code)].category; }

std::string_view to_string(Severity severity) {
  return severities[static_cast<std::size_t>(severity)];
}

std::optional<Code> parse_code(std::string_view name) { return parse<Code>(code_names(), name); }

std::optional<Severity> parse_severity(std::string_view name) {
  return parse<Severity>(severities, name);
}

std::vector<std::string> code_names() {
  std::vector<std::string> names;
  for (const CodeInfo& code : codes) names.emplace_back(code.name);
  return names;
}

}  // namespace overlab
