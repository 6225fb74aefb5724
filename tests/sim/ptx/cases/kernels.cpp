#include <numeric>

#include "sim/ptx/cases/case.h"

namespace overlab::ptx::test {
namespace {

struct ComparedKernel {
  std::string file;
  std::string name;
  Launch shape = {.grid = {3, 1, 1}, .block = {64, 1, 1}};
  /// If not 0, the output is 256 doubles that must agree to this fraction.
  f64 relative_error = 0;
};

Launch shaped(u32 blocks, u32 each) { return {.grid = {blocks, 1, 1}, .block = {each, 1, 1}}; }

std::vector<ComparedKernel> compared_kernels() {
  return {
      {"language", "variables"},
      {"language", "recursion"},
      {"language", "virtual_calls"},
      {"language", "structs_by_value"},
      {"language", "local_arrays"},
      {"language", "generic_pointers", {.block = {64, 1, 1}, .dynamic_shared_bytes = 256}},
      {"language", "branches"},
      {"language", "printing", shaped(1, 4)},
      {"language", "indices", {.grid = {2, 3, 2}, .block = {5, 3, 4}}},
      {"libraries", "single_maths", shaped(1, 16), 1e-6},
      {"libraries", "double_maths", shaped(1, 16), 1e-15},
      {"libraries", "halves"},
      {"libraries", "packed_integers"},
      {"libraries", "random_numbers", shaped(1, 8)},
      {"libraries", "block_sort_and_scan", shaped(2, 128)},
      {"libraries", "matrix_tiles", shaped(1, 32)},
      {"libraries", "matrix_registers", shaped(1, 32)},
      {"libraries", "pipelined_copy"},
      {"libraries", "tiles_of_several_warps", shaped(3, 256)},
      {"libraries", "split_barriers", shaped(2, 96)},
      {"libraries", "staged_pipeline"},
      {"together", "warp_synchronous_sum", shaped(4, 256)},
      {"together", "tiled_product", {.grid = {2, 2, 1}, .block = {16, 16, 1}}},
      {"together", "barrier_votes", shaped(8, 100)},
      {"together", "barrier_after_exits", shaped(2, 128)},
      {"together", "named_barriers", shaped(1, 96)},
      {"together", "shuffles_apart"},
      {"together", "shuffle_in_short_warp", shaped(1, 21)},
      {"together", "groups"},
      {"together", "grid_sync", {.grid = {7, 1, 1}, .block = {96, 1, 1}, .cooperative = true}},
      {"together", "spin_lock"},
      {"together", "histogram", shaped(16, 256)},
      {"together", "backward_chain"},
  };
}

}  // namespace

std::vector<Case> kernel_cases() {
  std::vector<Case> cases;
  for (const ComparedKernel& kernel : compared_kernels()) {
    // The libraries' second build is for a later GPU, where they use other instructions.
    for (const std::string build : {"optimised", kernel.file == "libraries" ? "sm_80" : "debug"}) {
      // With `-G`, an H200 let warps through the barriers of a grid sync early.
      if (kernel.shape.cooperative && build == "debug") continue;
      Case& added = cases.emplace_back(Case{kernel.name + ", " + build,
                                            kernel.file + "." + build + ".ptx",
                                            kernel.name,
                                            kernel.shape,
                                            4096,
                                            {"random"},
                                            2048});
      if (kernel.relative_error == 0) continue;
      added.tolerance = {f64_type, std::vector<u32>(256), kernel.relative_error};
      std::iota(added.tolerance->words.begin(), added.tolerance->words.end(), 0);
    }
  }
  return cases;
}

}  // namespace overlab::ptx::test
