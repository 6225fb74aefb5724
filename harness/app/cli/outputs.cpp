#include <algorithm>

#include "app/cli/command.h"
#include "base/error.h"
#include "base/text.h"
#include "model/format/input.h"

namespace overlab::cli {
namespace {

struct Format {
  Output kind;
  std::string_view start;    ///< of the files that overlab writes
  std::string_view endings;  ///< of the names that people give them
};

constexpr Format formats[] = {
    {Output::html, "<!doctype html>", ".html .htm"},
    {Output::perfetto, R"({"displayTimeUnit":"ns","otherData":)", ".json .gz .pftrace"},
    {Output::trace, R"({"overlab_trace":)", ".json .gz .trace"},
    {Output::zip, "PK", ".zip"}};

/// What lies in the first bytes of a program, an Nsight file or a PyTorch profile.
constexpr std::string_view input_marks[] = {"\177ELF", "SQLite format", "NVIDIA Tegra Profiler",
                                            "\"schemaVersion\"", "\"traceEvents\""};

std::string head_of(const fs::path& path) {
  constexpr std::size_t length = 4096;
  try {
    return std::string(Input(path).peek(length).substr(0, length));
  } catch (const InputError&) {
    return "";  // a run was stopped as it wrote this, or writing will fail too and say why
  }
}

bool may_replace(Output kind, const fs::path& path) {
  const std::string head = head_of(path);
  const auto* const ours =
      std::ranges::find_if(formats, [&](const Format& one) { return head.starts_with(one.start); });
  if (ours != std::end(formats)) return ours->kind == kind;
  const auto is_there = [&](std::string_view mark) { return contains(head, mark); };
  if (std::ranges::any_of(input_marks, is_there)) return false;
  const std::string ending = to_lower(path.extension().string());
  const Format& format = *std::ranges::find(formats, kind, &Format::kind);
  return head.empty() || ending.empty() ||
         std::ranges::count(split(format.endings, ' '), ending) > 0;
}

}  // namespace

void check_output(std::string_view option, Output kind, const std::string& path) {
  std::error_code missing;
  if (fs::is_directory(path, missing)) throw InputError("{} is a folder; name a file", path);
  if (is_file(path) && !may_replace(kind, path))
    throw InputError("{} would overwrite {}; give it the name of a file to write", option, path);
}

}  // namespace overlab::cli
