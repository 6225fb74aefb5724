#include <gtest/gtest.h>

#include "base/error.h"
#include "base/text.h"
#include "sim/ptx/cases/case.h"
#include "sim/ptx/device/device.h"
#include "sim/ptx/fatbin.h"

namespace overlab::ptx::test {
namespace {

std::string module_text(const std::string& items) {
  return ".version 8.0\n.target sm_75\n.address_size 64\n" + items;
}

/// A kernel `k`, with `out` in the register `%out`.
std::string kernel_with(const std::string& statements) {
  return ".visible .entry k(.param .u64 out) { .reg .b64 %out, %rd<9>; .reg .b32 %r<9>; .reg .pred "
         "%p;"
         "ld.param.u64 %out, [out];" +
         statements + "}";
}

TEST(Fatbin, GivesThePtxHoweverItIsCompressed) {
  std::string all;
  for (const std::string name : {"compressed", "plain", "quick"}) {
    const std::string bytes = built_ptx(name + ".fatbin");
    EXPECT_EQ(fatbin_at(bytes.data()).size(), bytes.size());
    const std::vector<std::string> texts = read_fatbins(bytes);
    ASSERT_EQ(texts.size(), 1) << name;
    EXPECT_TRUE(contains(texts[0], ".target sm_75")) << "the oldest of its architectures";
    EXPECT_NE(Module(texts).find_kernel("tiny"), nullptr);
    EXPECT_THROW(read_fatbins(std::string_view(bytes).substr(0, bytes.size() - 1)), InputError);
    all += bytes + std::string(8, '\0');
  }
  EXPECT_EQ(read_fatbins(all + built_ptx("machine_code.fatbin")).size(), 3);
}

TEST(Fatbin, RefusesOtherBytes) {
  const std::string bytes(64, 'x');
  EXPECT_TRUE(fatbin_at(bytes.data()).empty());
  EXPECT_THROW(read_fatbins(bytes), InputError);
}

TEST(Module, DescribesKernelsAndVariables) {
  const Module module({module_text(R"(
    .global .attribute(.managed) .align 4 .f32 rate = 0f40200000;
    .const .align 8 .b8 table[24];
    .shared .align 8 .b8 helpers[16];
    .shared .align 4 .b8 unused[100];
    .func helper() { .reg .b32 a; mov.u32 a, helpers; }
    .entry k(.param .u8 a, .param .align 16 .b8 b[20], .param .u64 .ptr .align 1 c) .maxntid 16, 4, 1 {
      .shared .align 4 .b8 own[12];
      .reg .b32 r;
      mov.u32 r, own;
      call helper, ();
    })")});
  const Kernel& kernel = module.kernels().at(0);
  EXPECT_EQ(kernel.parameters.at(1).offset, 16);
  EXPECT_EQ(kernel.parameters.at(2).offset, 40);
  EXPECT_EQ(kernel.parameter_bytes, 48);
  EXPECT_EQ(kernel.static_shared_bytes, 28);
  EXPECT_EQ(kernel.max_threads, 64);
  EXPECT_EQ(module.variables().at(0).space, Variable::Space::managed);
  EXPECT_EQ(module.variables().at(1).space, Variable::Space::constant);
  EXPECT_EQ(module.variables().at(1).size, 24);
}

TEST(Module, LinksTextsAndKeepsTheirStaticsApart) {
  Device device({module_text(R"(
      .extern .func (.param .b32 r) other();
      .extern .global .u32 common;
      .weak .global .u32 either = 1;
      .global .u32 own = 20;)" +
                             kernel_with(R"(
        .param .b32 result;
        call (result), other, ();
        ld.param.b32 %r0, [result];
        ld.global.u32 %r1, [own];
        ld.global.u32 %r2, [common];
        ld.global.u32 %r3, [either];
        st.v4.u32 [%out], {%r0, %r1, %r2, %r3};)")),
                 module_text(R"(
      .visible .global .u32 common = 30;
      .visible .global .u32 either = 40;
      .global .u32 own = 10;
      .visible .func (.param .b32 r) other() { .reg .b32 v; ld.global.u32 v, [own]; st.param.b32 [r], v; })")});
  const u64 out = device.add_buffer(16);
  EXPECT_FALSE(device.run("k", {}, {out}).failure);
  EXPECT_EQ(device.download<u32>(out), (std::vector<u32>{10, 20, 30, 40}));
}

TEST(Module, RunsAJumpTable) {
  Device device(module_text(kernel_with(R"(
    mov.u32 %r0, %tid.x;
    mad.wide.u32 %out, %r0, 4, %out;
    table: .branchtargets odd, even, odd;
    brx.idx %r0, table;
    even: st.u32 [%out], 2; ret;
    odd: st.u32 [%out], 1;)")));
  const u64 out = device.add_buffer(12);
  EXPECT_FALSE(device.run("k", {.block = {3, 1, 1}}, {out}).failure);
  EXPECT_EQ(device.download<u32>(out), (std::vector<u32>{1, 2, 1}));
  EXPECT_EQ(device.run("k", {.block = {4, 1, 1}}, {out}).failure.value().thread[0], 3);
}

TEST(Module, NamesWhatItLacksOnlyIfAThreadGetsThere) {
  const std::vector<std::pair<std::string, std::string>> lacking = {
      {"wgmma.fence.sync.aligned;", "the instruction wgmma.fence.sync.aligned"},
      {"add.novel.s32 %r0, %r0, 1;", "the instruction add.novel.s32"},
      {"rcp.rn.ftz.f64 %rd0, %rd1;", "the instruction rcp.rn.ftz.f64"},
      {"madc.hi.sat.s32 %r0, %r0, %r0, %r0;", "the instruction madc.hi.sat.s32"},
      {"mov.u32 %r0, %total_smem_size;", "the register %total_smem_size"},
      {"mbarrier.expect_tx.shared.b64 [%r0], 4;", "the instruction mbarrier.expect_tx.shared.b64"},
      {"mov.u32 %r0, %pm0;", "the register %pm0"},
      {"call nvshmem_quiet, ();", "the external function nvshmem_quiet"},
      {"call __cudaCDP2LaunchDeviceV2, ();", "dynamic parallelism"},
  };
  for (const auto& [statement, name] : lacking) {
    Device device(module_text(kernel_with("setp.ne.u64 %p, %out, 0; @%p " + statement)));
    EXPECT_EQ(device.module.unsupported_in(device.module.kernels()[0]), std::vector{name});
    EXPECT_FALSE(device.run("k", {}, {0}).failure);
    const Failure failure = device.run("k", {}, {1}).failure.value();
    EXPECT_EQ(failure.kind, Failure::Kind::unsupported);
    EXPECT_EQ(failure.message, name);
  }
}

TEST(Module, ASlowInstructionCostsMoreOfTheBudget) {
  const auto cost = [](const std::string& statement) {
    Device device(module_text(kernel_with(statement + " st.u32 [%out], %r0;")));
    return device.run("k", {.block = {32, 1, 1}}, {device.add_buffer(4)}).instructions;
  };
  EXPECT_EQ(cost("add.s32 %r0, %r1, %r2;"), 3);
  EXPECT_EQ(cost("add.f16x2 %r0, %r1, %r2;"), 7);
  EXPECT_EQ(cost("atom.add.u32 %r0, [%out], 1;"), 11);
}

TEST(Module, RefusesTextThatIsNotPtx) {
  for (const std::string& text : {std::string("int main() {}"), module_text(".entry k() {"),
                                  module_text(".global .b8 huge[4611686018427387904][8];")}) {
    EXPECT_THROW(Module({text}), InputError) << text;
  }
}

}  // namespace
}  // namespace overlab::ptx::test
