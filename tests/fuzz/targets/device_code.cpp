#include "fuzz/targets/device_code.h"

#include <algorithm>

#include "sim/ptx/cases/case.h"
#include "sim/ptx/device/device.h"
#include "sim/ptx/fatbin.h"

namespace overlab::fuzz {

void read_ptx(std::string_view bytes) {
  // A runtime refuses what does not fit in its device's memory.
  const auto is_huge = [](const ptx::Variable& variable) { return variable.size > 1 << 20; };
  if (std::ranges::any_of(ptx::Module({std::string(bytes)}).variables(), is_huge)) return;

  ptx::test::Device device{std::string(bytes)};
  const std::uint64_t input = device.upload(std::vector<std::uint32_t>(1 << 15, 3));
  const std::uint64_t output = device.add_buffer(1 << 18);
  device.textures.push_back(
      {.address = input, .size = {8, 8, 2}, .row_bytes = 32, .slice_bytes = 256});
  for (const ptx::Kernel& kernel : device.module.kernels()) {
    device.module.unsupported_in(kernel);
    device.run(kernel.name,
               {.grid = {2, 1, 1}, .block = {40, 1, 1}, .cooperative = true, .budget = 3000},
               {input, output, 1});
  }
}

void read_fatbin(std::string_view bytes) { ptx::read_fatbins(bytes); }

std::vector<std::string> ptx_seeds() {
  std::vector<std::string> seeds;
  for (const auto& cases : {ptx::test::form_cases(), ptx::test::matrix_cases(),
                            ptx::test::texture_cases(), ptx::test::surface_cases()}) {
    for (std::size_t i = 0; i < cases.size(); i += 17) seeds.push_back(cases[i].ptx);
  }
  for (const char* name :
       {"language.optimised", "language.debug", "together.optimised", "behaviour.optimised"}) {
    seeds.push_back(ptx::test::built_ptx(std::string(name) + ".ptx"));
  }
  return seeds;
}

std::vector<std::string> fatbin_seeds() {
  return {ptx::test::built_ptx("compressed.fatbin"), ptx::test::built_ptx("plain.fatbin"),
          ptx::test::built_ptx("quick.fatbin")};
}

}  // namespace overlab::fuzz
