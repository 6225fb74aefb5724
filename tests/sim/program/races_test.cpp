// Races in whole programs, where every byte is measured: the kernels' and the host's own.
#include "base/environment.h"
#include "model/format/file.h"
#include "sim/program/played.h"
#include "support/cuda_parts.h"

namespace overlab {
namespace {

/// The scene's only error, which must be at its marked line.
Finding only_error(const Played& played, const std::string& scene) {
  const std::vector<Finding> errors = played.errors();
  EXPECT_EQ(errors.size(), 1U) << scene << ": " << played.outcome.errors;
  if (errors.empty()) return {};
  EXPECT_HOLDS(played.line(errors.front()), "// here") << scene;
  return errors.front();
}

Played play_on_a_gpu(const std::string& scene) {
  const TempDir folder;
  const fs::path trace = folder.path() / "trace.json";
  Played played{sandbox::run({.argv = {layout::root() / "bin/overlab", "trace", "--exact", "--json",
                                       "-o", trace, "--", layout::root() / "test/scenes", scene},
                              .streams = sandbox::Streams::separate})};
  played.trace = load_trace(trace);
  played.outcome.output = played.outcome.errors;  // with --json, that is where the program's goes
  return played;
}

/// The parameter says whether it runs on a GPU.
class HostAccesses : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    const bool can_measure =
        fs::exists("/dev/nvidiactl") && fs::exists(overlab::test::cuda_parts() / "exact");
    if (GetParam() && !can_measure) GTEST_SKIP() << "there is no GPU, or no Sanitizer API";
  }

  static Played run(const std::string& scene) {
    return GetParam() ? play_on_a_gpu(scene) : play(scene);
  }

  /// A GPU's managed memory is not watched, its host functions begin as soon as they can, and its
  /// kernels' flags are not known for what they are.
  static bool needs_the_simulator(const std::string& scene) {
    return GetParam() &&
           (scene == "reads_a_managed_variable_too_soon" || scene.ends_with("opens_a_gate") ||
            scene == "waits_for_a_kernels_flag_that_is_set" ||
            scene == "loops_into_a_kernels_part_of_a_page" ||
            scene == "uploads_beside_the_host_function_that_fills");
  }
};
INSTANTIATE_TEST_SUITE_P(, HostAccesses, testing::Bool(),
                         [](const auto& on) { return on.param ? "Gpu" : "Simulator"; });

TEST_P(HostAccesses, OneThatComesTooSoonIsARaceAtItsLine) {
  const std::map<std::string, std::string> messages = {
      {"reads_too_soon", "(byte 400400 of the buffer from line"},
      {"loops_too_far", "the host reads what the download at line"},
      {"copies_too_soon", "the host reads"},
      {"saves_too_soon", "(bytes 400400 to 800799 of"},
      {"prints_too_soon", "the host reads"},
      {"reads_registered_too_soon", "the host reads"},
      {"reads_on_another_thread", "the host reads"},
      {"reads_and_aborts", "the host reads"},
      {"refills_too_soon", "the host overwrites bytes that the upload"},
      {"reads_a_kernels_own_write_too_soon", "what the kernel add at"},
      {"divides_by_what_has_not_come", "the host reads"},
      {"reads_a_result_twice_and_works_on", "the host reads"},
      {"reads_a_result_long_after", "the host reads"},
      {"waits_for_another_streams_flag", "the host reads"},
      {"writes_after_it_opens_a_gate", "the host overwrites bytes that the upload"},
      {"changes_a_word_that_a_kernel_reads", "the host overwrites bytes that the kernel"},
      {"reads_a_small_static_array_too_soon", "the host reads"},
      {"loops_into_a_kernels_part_of_a_page", "(byte 512 of"},
      {"uploads_beside_the_host_function_that_fills", "what the host function"},
      {"reads_a_managed_variable_too_soon", "(byte 0 of managed_total)"},
      {"fills_pageable_memory_in_a_host_function", "takes its pageable source at once"}};
  for (const auto& [scene, message] : messages) {
    if (needs_the_simulator(scene)) continue;
    const Finding race = only_error(run(scene), scene);
    EXPECT_EQ(race.code, Code::race) << scene;
    EXPECT_HOLDS(race.message, message) << scene;
  }
}

TEST(RaceCauses, TheHelpNamesAWaitThatCoversSomethingElse) {
  const Played played = play("saves_too_soon");
  EXPECT_EQ(played.outcome.output, "200200");
  EXPECT_HOLDS(only_error(played, "").help, "does not cover that work");
}

TEST_P(HostAccesses, ARightProgramGivesItsUsualOutput) {
  const std::map<std::string, std::string> outputs = {
      {"fills_managed_memory_ahead_of_its_kernels", "1 4"},
      {"reads_what_is_being_uploaded", "5"},
      {"makes_system_calls_beside_work", "100100 8 8 100100 1 1"},
      {"reads_less_than_there_is_room_for", "4"},
      {"keeps_a_semaphore_beside_its_result", "2"},
      {"handles_its_own_signals", "1 1 caught"},
      {"works_beside_it_on_threads", "4000"},
      {"hands_a_buffer_to_host_functions", "4000 21"},
      {"polls_an_event", "2"},
      {"polls_a_flag_that_a_copy_sets", "2"},
      {"waits_for_a_flag_that_is_set", "2 4"},
      {"waits_for_a_kernels_flag_that_is_set", "7"},
      {"polls_flags_in_turn", "10"},
      {"polls_flags_that_are_set_in_turn", "10"},
      {"waits_for_each_flag", "10"},
      {"waits_for_two_flags_at_once", "1 3"},
      {"reuses_a_buffer_after_its_flag", ""},
      {"opens_a_gate", "5"},
      {"keeps_to_its_segment", ""}};
  for (const auto& [scene, output] : outputs) {
    if (needs_the_simulator(scene)) continue;
    const Played played = run(scene);
    EXPECT_EQ(played.outcome.output, output) << scene;
    EXPECT_EQ(played.outcome.code, 0) << scene;
    for (const Finding& finding : analyze(played.trace).findings) {
      EXPECT_FALSE(is_about_the_answer(finding.code)) << scene << ": " << finding.message;
    }
  }
}

TEST(RaceCauses, AWaitThatCudaDoesNotPromiseStillBringsTheResult) {
  const Played played = play("reads_a_result_after_a_free");
  EXPECT_EQ(played.outcome.output, "3");
  EXPECT_TRUE(played.errors().empty());
}

TEST(RaceCauses, AnOverrunIsOneFindingAtItsLaunchWithItsBuffer) {
  const Played played = play("overruns_its_segment");
  const Finding race = only_error(played, "");
  EXPECT_HOLDS(race.message, "this launch writes 95 elements past its segment, into the next");
  ASSERT_FALSE(race.related.empty());
  EXPECT_HOLDS(played.line(race.related.back()), "// the buffer");
}

TEST(RaceCauses, EachIsNamed) {
  const std::map<std::string, std::string> causes = {
      {"reads_a_halo", "reads 2 elements before its segment"},
      {"needs_every_segment_and_waits_for_one", "reads what the upload"},
      {"replays_a_graph_whose_pinned_buffer_was_replaced", "freed"},
      {"shares_a_counter", "(bytes 0 to 3 of tally)"},
      {"replays_a_graph_whose_buffer_was_replaced", "freed"}};
  for (const auto& [scene, cause] : causes) {
    EXPECT_HOLDS(only_error(play(scene), scene).message, cause) << scene;
  }
}

TEST(RaceCauses, AKernelThatFaultsInFreedMemoryIsShownTheFree) {
  for (const char* scene :
       {"uses_it_after_an_asynchronous_free", "uses_it_after_the_pool_has_served_another"}) {
    const Played played = play(scene);
    const std::vector<Finding> errors = played.errors();
    ASSERT_EQ(errors.size(), 1U) << scene;
    EXPECT_HOLDS(errors.front().message, "memory that has been freed");
    EXPECT_HOLDS(played.line(errors.front().related.back()), "cudaFreeAsync");
  }
}

TEST(SimulatedPools, ReuseTheirBlocksAfterAWhile) {
  EXPECT_EQ(play("allocates_and_frees_for_long").outcome.output, "few addresses, all returned");
}

TEST(RandomWholePrograms, HaveARaceExactlyWhenTheirOwnAccountSaysSo) {
  const int seeds = std::stoi(environment_value("OVERLAB_SEEDS", "120"));
  int racy = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const Played played = play("random_program", {{"SEED", std::to_string(seed)}});
    const std::vector<Finding> errors = played.errors();
    const bool found = std::ranges::count(errors, Code::race, &Finding::code) > 0;
    ASSERT_EQ(played.outcome.code, 0) << "seed " << seed;
    EXPECT_EQ(found, played.outcome.output == "race") << "seed " << seed;
    racy += found ? 1 : 0;
  }
  EXPECT_GT(racy, seeds / 5);
}

}  // namespace
}  // namespace overlab
