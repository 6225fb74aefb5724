#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace overlab::grading {

/// A bar on stderr, with the time left. In a log it is a line for every tenth.
class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  ~Progress();

  /// `worked` of the `done` needed a run. Only they say how long the rest will take.
  void show(std::size_t done, std::size_t worked, const std::string& remark = "");

 private:
  std::size_t total_;
  bool terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string logged_ = "0";
};

/// "45 s", "3 min 20 s", "2 h 5 min".
std::string format_duration(double seconds);

}  // namespace overlab::grading
