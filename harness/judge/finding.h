#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/trace/ids.h"

namespace overlab {

/// In the order in which reports list them: what makes an answer wrong, then what makes it slow.
enum class Code : std::uint8_t {
  compile_error,
  forbidden,
  crash,
  timeout,
  cuda_error,
  empty_wait,
  race,
  unfinished_work,
  work_skipped,
  wrong_result,
  pageable_copy,
  implicit_sync,
  early_sync,
  default_stream,
  false_dependency,
  page_migration,
  wrong_technique,
  no_overlap,
  leak,
};

/// What an error of a code says about a program.
enum class Category : std::uint8_t {
  stopped,       ///< it did not run through, so nothing that it did is known to be complete
  wrong_answer,  ///< its answer is wrong, or right by luck
  slow_line,     ///< one line holds work back
  other,
};

Category category_of(Code code);
inline bool is_about_the_answer(Code code) {
  return category_of(code) == Category::stopped || category_of(code) == Category::wrong_answer;
}

enum class Severity : std::uint8_t { error, warning, note };

/// "early-sync".
std::string_view to_string(Code code);
std::string_view to_string(Severity severity);
std::optional<Code> parse_code(std::string_view name);
std::optional<Severity> parse_severity(std::string_view name);
/// Every code's name, in order.
std::vector<std::string> code_names();

struct Related {
  std::string file;
  int line = 0;
  std::string message;
};

/// One cause at one line.
struct Finding {
  Code code = Code::crash;
  Severity severity = Severity::error;
  std::string file;  ///< empty, with line 0, when the trace has no source lines
  int line = 0;
  std::uint64_t count = 1;
  std::string message;
  std::string help;
  std::string detail;  ///< shown as it is: nvcc's text, or a race's witness
  std::optional<double> cost_ms;
  std::vector<Related> related;
  /// Where to look on the timeline; at most a few hundred each. A race lists pairs: the
  /// operation that should have come first, then the other.
  std::vector<Id> calls;
  std::vector<Id> operations;
};

}  // namespace overlab
