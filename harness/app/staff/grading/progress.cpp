#include "app/staff/grading/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include "base/environment.h"

namespace overlab::grading {
namespace {

constexpr const char* clear_line = "\r\033[K";

bool stderr_is_terminal() {
  return ::isatty(STDERR_FILENO) != 0 && environment_value("TERM") != "dumb";
}

}  // namespace

Progress::Progress(std::size_t total) : total_(total), terminal_(stderr_is_terminal()) {
  show(0, 0);
}

Progress::~Progress() {
  if (terminal_) std::fputs(clear_line, stderr);
}

void Progress::show(std::size_t done, std::size_t worked, const std::string& remark) {
  constexpr std::size_t width = 24;
  if (total_ == 0) return;
  const std::size_t filled = width * done / total_;
  std::string line =
      fmt::format("[{:#<{}}{:.<{}}] {}/{}", "", filled, "", width - filled, done, total_);
  if (worked > 0 && done < total_) {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
    line +=
        fmt::format(", about {} left", format_duration(spent.count() / worked * (total_ - done)));
  }
  if (!remark.empty()) line += ", " + remark;

  const std::string stage = std::to_string(10 * done / total_) + remark;
  if (terminal_) {
    std::fputs((clear_line + line.substr(0, 79)).c_str(), stderr);
  } else if (stage != logged_ && (worked > 0 || !remark.empty())) {
    logged_ = stage;
    std::fputs((line + '\n').c_str(), stderr);
  }
}

std::string format_duration(double seconds) {
  const long whole = std::lround(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

}  // namespace overlab::grading
