// The engine against a real GPU, whose outputs are in recorded.txt.
#include <gtest/gtest.h>

#include <map>

#include "base/files.h"
#include "base/text.h"
#include "sim/ptx/cases/case.h"

namespace overlab::ptx::test {
namespace {

std::map<std::string, std::string> read_recording() {
  std::map<std::string, std::string> summaries;
  for (const std::string& line : split(trim(read_file(OVERLAB_PTX_RECORDING)), '\n')) {
    const std::size_t tab = line.find('\t');
    summaries[line.substr(0, tab)] = line.substr(tab + 1);
  }
  return summaries;
}

/// The parameter says whether to use the portable path.
class Recorded : public testing::TestWithParam<bool> {
 protected:
  static void expect_as_recorded(const std::vector<Case>& cases) {
    const std::map<std::string, std::string> recording = read_recording();
    for (const Case& tried : cases) {
      SCOPED_TRACE(tried.name);
      const auto recorded = recording.find(tried.name);
      if (recorded == recording.end()) {
        ADD_FAILURE() << "it has not been recorded on a GPU";
        continue;
      }
      const std::string ours = summary(tried, run_in_engine(tried, GetParam()));
      EXPECT_EQ(difference(tried, ours, recorded->second), "");
    }
  }
};

TEST_P(Recorded, EveryInstructionForm) { expect_as_recorded(form_cases()); }
TEST_P(Recorded, TexturesAndSurfaces) { expect_as_recorded(texture_cases()); }
TEST_P(Recorded, WholeKernels) { expect_as_recorded(kernel_cases()); }

INSTANTIATE_TEST_SUITE_P(, Recorded, testing::Bool(), [](const auto& portable) {
  return portable.param ? "portable" : "fastest";
});

TEST(Recording, HasNothingButTheCases) {
  EXPECT_EQ(read_recording().size(),
            form_cases().size() + texture_cases().size() + kernel_cases().size());
}

TEST(Recording, TellsAWrongValueFromACloseOne) {
  const Case tried = {.tolerance = Tolerance{.relative = 0.01}};
  EXPECT_EQ(difference(tried, "100.5 nan inf", "100 -nan inf"), "");
  EXPECT_NE(difference(tried, "102", "100"), "");
  EXPECT_NE(difference(tried, "nan", "100"), "");
  EXPECT_NE(difference(tried, "100", "inf"), "");
}

}  // namespace
}  // namespace overlab::ptx::test
