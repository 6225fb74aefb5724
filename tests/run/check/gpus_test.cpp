#include "run/check/gpus.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

namespace overlab::check {
namespace {

/// Ends with how many notes there were among jobs on one node, to each of which its GPU is device
/// 0.
void count_notes() {
  std::set<fs::path> notes;
  ::setenv("CUDA_VISIBLE_DEVICES", "0", 1);
  // The first job asks twice, and is then requeued on another GPU.
  for (const auto& [job, gpu] : {std::pair("41", "0"), {"41", "0"}, {"42", "0"}, {"41", "3"}}) {
    ::setenv("SLURM_JOB_ID", job, 1);
    ::setenv("SLURM_JOB_GPUS", gpu, 1);
    notes.insert(gpu_note_path("cache"));
  }
  std::_Exit(static_cast<int>(notes.size()));
}

TEST(GpuNote, IsNotSharedBetweenSlurmsTasks) {
  EXPECT_EXIT(count_notes(), testing::ExitedWithCode(3), "");
}

}  // namespace
}  // namespace overlab::check
