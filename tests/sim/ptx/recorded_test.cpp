// The engine against a real GPU, whose outputs are in recorded.txt.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "base/files.h"
#include "sim/ptx/cases/case.h"

namespace overlab::ptx::test {
namespace {

std::map<std::string, std::string> recording() {
  return read_recording(read_file(OVERLAB_PTX_RECORDING));
}

/// The parameter says whether to use the portable path.
class Recorded : public testing::TestWithParam<bool> {
 protected:
  static void expect_as_recorded(const std::vector<Case>& cases) {
    const std::map<std::string, std::string> summaries = recording();
    for (const Case& tried : cases) {
      SCOPED_TRACE(tried.name);
      std::string ours;
      EXPECT_NO_THROW(ours = summary(tried, run_in_engine(tried, GetParam())));
      if (const auto recorded = summaries.find(tried.name); recorded != summaries.end()) {
        EXPECT_EQ(difference(tried, ours, recorded->second), "");
      }
    }
  }
};

TEST_P(Recorded, EveryInstructionForm) { expect_as_recorded(form_cases()); }
TEST_P(Recorded, Matrices) { expect_as_recorded(matrix_cases()); }
TEST_P(Recorded, Textures) { expect_as_recorded(texture_cases()); }
TEST_P(Recorded, Surfaces) { expect_as_recorded(surface_cases()); }
TEST_P(Recorded, WholeKernels) { expect_as_recorded(kernel_cases()); }

INSTANTIATE_TEST_SUITE_P(, Recorded, testing::Bool(), [](const auto& portable) {
  return portable.param ? "portable" : "fastest";
});

TEST(Recording, HasEachCaseAndNothingElse) {
  std::map<std::string, std::string> unused = recording();
  std::set<std::string> names;
  std::vector<std::string> missing;
  for (const Case& tried : all_cases()) {
    EXPECT_TRUE(names.insert(tried.name).second) << "two cases are called " << tried.name;
    if (unused.erase(tried.name) == 0) missing.push_back(tried.name);
  }
  for (const auto& [name, summary] : unused) ADD_FAILURE() << "no case is called " << name;
  if (!missing.empty()) {
    GTEST_SKIP() << missing.size() << " cases have not run on a GPU, such as " << missing.front();
  }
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
