#pragma once

#include <gtest/gtest.h>

#include "base/layout.h"
#include "base/sandbox/process.h"
#include "support/paths.h"

namespace overlab::test {

inline std::string stock(const std::string& path) { return read_file(source_dir() / path); }

inline const std::string right = stock("reference/01-move-the-sync/solution.cu");
inline const std::string starter = stock("labs/01-move-the-sync/solution.cu");

/// A folder of its own, in which a test types commands.
class Shell : public testing::Test {
 protected:
  sandbox::Command shell(const std::string& script) const {
    return {.argv = {"sh", "-c", script},
            .directory = dir_.path(),
            .environment = {{"OVERLAB_CACHE", layout::root() / "test-cache"},
                            {"PATH", program().parent_path().string() + ':' + std::getenv("PATH")}},
            .limits = {.time = std::chrono::minutes(5)}};
  }
  /// Runs a script that must end with `status`, and gives what it printed.
  std::string run(const std::string& script, int status = 0) const {
    const sandbox::Outcome outcome = sandbox::run(shell(script));
    EXPECT_EQ(outcome.describe(), "exited with status " + std::to_string(status)) << script << '\n'
                                                                                  << outcome.output;
    return outcome.output;
  }
  void put(const std::string& name, const std::string& text) const {
    write_file(dir_.path() / name, text);
  }
  std::string get(const std::string& name) const { return read_file(dir_.path() / name); }

  TempDir dir_;
};

}  // namespace overlab::test
