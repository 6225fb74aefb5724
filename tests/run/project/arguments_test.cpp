#include "run/project/arguments.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "run/project/closed_libraries.h"

namespace overlab::project {
namespace {

std::string for_nvcc(std::string_view words, Architectures architectures = {.oldest = 75}) {
  return join(nvcc_arguments(split(words, ' '), architectures), " ");
}

std::string compiled_for(std::string_view ptx, std::string_view machine) {
  const std::string compute = "compute_" + std::string(ptx);
  return "a.cu -gencode=arch=" + compute + ",code=[sm_" + std::string(machine) + "," + compute +
         "] -lineinfo";
}

TEST(Arguments, ToolsAreKnownWithTheirPrefixesAndVersions) {
  EXPECT_EQ(tool_named("nvcc"), Tool::nvcc);
  for (const char* name :
       {"g++", "x86_64-linux-gnu-gcc-12", "x86_64-conda-linux-gnu-c++", "clang-14"})
    EXPECT_EQ(tool_named(name), Tool::host_compiler) << name;
  for (const char* name : {"ld", "x86_64-linux-gnu-ld.bfd", "lld"})
    EXPECT_EQ(tool_named(name), Tool::linker) << name;
  for (const char* name : {"cc1plus", "cicc", "gcc-ar-12", "nvlink", "make", "7", ""})
    EXPECT_EQ(tool_named(name), Tool::other) << name;
}

TEST(Arguments, EverySpellingOfAnArchitectureGivesItsPtx) {
  for (const char* words :
       {"-arch=sm_80 a.cu", "-arch sm_80 a.cu", "--gpu-architecture=compute_80 -code sm_86 a.cu",
        "-gencode arch=compute_80,code=sm_80 a.cu",
        "--generate-code=code=sm_86,arch=compute_80 a.cu",
        "-gencode=arch=compute_90,code=sm_90 -arch=sm_80 -arch=sm_35 a.cu",
        "-dlto -gencode=arch=compute_80,code=lto_80 a.cu"}) {
    EXPECT_EQ(for_nvcc(words), compiled_for("80", "80")) << words;
  }
}

TEST(Arguments, WithNoUsableArchitectureThereIsOneDefault) {
  for (const char* words : {"a.cu", "-arch=sm_35 a.cu", "-arch=native a.cu", "-arch=all a.cu"})
    EXPECT_EQ(for_nvcc(words), compiled_for("75", "75")) << words;
  EXPECT_EQ(for_nvcc("a.cu", {.oldest = 50}), compiled_for("75", "75"));
  EXPECT_EQ(for_nvcc("-arch=sm_60 a.cu", {.oldest = 50}), compiled_for("60", "60"));
}

TEST(Arguments, MachineCodeIsForTheGpuAtHand) {
  EXPECT_EQ(for_nvcc("a.cu", {75, 90}), compiled_for("75", "90"));
  EXPECT_EQ(for_nvcc("a.cu", {50, 61}), compiled_for("61", "61"));
  EXPECT_EQ(for_nvcc("-arch=native a.cu", {75, 90}), compiled_for("90", "90"));
  EXPECT_EQ(for_nvcc("-arch=sm_90a a.cu", {75, 100}), compiled_for("90a", "90a"));
}

TEST(Arguments, DeviceOnlyOutputIsLeftAlone) {
  EXPECT_EQ(for_nvcc("-ptx -arch=sm_80 a.cu"), "-ptx -arch=sm_80 a.cu");
  EXPECT_FALSE(contains(for_nvcc("-G a.cu"), "-lineinfo"));
}

TEST(LinkerArguments, AQuestionToTheLinkerDoesNotBecomeALink) {
  for (const Words& question : {Words{"-v"}, Words{"--push-state", "--pop-state"}}) {
    EXPECT_EQ(linker_arguments(question, "/cuda/lib"), question);
  }
  EXPECT_TRUE(contains(join(linker_arguments({"-v", "main.o"}, ""), " "), "-lcudart"));
}

TEST(ClosedLibraries, AreToldFromTheRuntimeAndTheUsersOwnNames) {
  EXPECT_EQ(closed_library_of("cublasSgemm_v2")->name, "cuBLAS");
  EXPECT_EQ(closed_library_of("cuInit")->name, "CUDA's driver API");
  for (const char* name : {"cudaMalloc", "curand_uniform", "cube", "cu", "cuserid"})
    EXPECT_EQ(closed_library_of(name), nullptr) << name;

  for (const char* error :
       {"cufft.h: No such file or directory", "cannot find -lcufft: No such file",
        "undefined reference to `cufftPlan1d'"})
    EXPECT_EQ(closed_library_missed_by(error)->name, "cuFFT") << error;
  for (const char* error :
       {"curand_kernel.h: No such file or directory", "cuda_utils.h: No such file or directory",
        "cannot find -lcudart", "undefined reference to `cuAdd(float*)'"})
    EXPECT_EQ(closed_library_missed_by(error), nullptr) << error;
}

}  // namespace
}  // namespace overlab::project
