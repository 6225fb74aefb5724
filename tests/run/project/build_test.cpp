// Most of these projects are C, which builds in a fraction of the time that CUDA takes.
#include "run/project/build.h"

#include <gtest/gtest.h>

#include <set>

#include "base/error.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "capture/lines/module.h"
#include "run/project/newer_runtime.h"
#include "support/text.h"

namespace overlab::project {
namespace {

class Building : public testing::Test {
 protected:
  Building() {
    ::setenv("OVERLAB_CACHE", cache.path().c_str(), 1);
    fs::current_path(home.path());
    write_file("hw/main.c", "#include \"status.h\"\nint main(void) { return STATUS; }\n");
    write_file("hw/status.h", "#define STATUS 3\n");
  }
  ~Building() override { fs::current_path(before); }

  Build built(const Words& paths, const std::string& flags = "", const std::string& target = "") {
    return build(find_project(paths, flags, target), {.on_compile = [&] { ++compiles; }});
  }

  static int status_of(const Build& made) {
    if (made.failure) {
      ADD_FAILURE() << made.failure->message << "\n" << made.failure->detail;
      return -1;
    }
    return sandbox::run({.argv = {made.program},
                         .environment = {{"LD_LIBRARY_PATH", made.program.parent_path()}}})
        .code;
  }

  std::string refusal(const Words& paths, const std::string& flags = "",
                      const std::string& target = "") {
    try {
      built(paths, flags, target);
    } catch (const InputError& error) {
      return error.what();
    }
    return "it was not refused";
  }

  std::string error_in(const Words& paths) {
    const Failure failure = built(paths).failure.value();
    EXPECT_EQ(failure.kind, Failure::Kind::compile);
    const Frame place = failure.site.frames.empty() ? Frame() : failure.site.frames[0];
    return place.file + ":" + std::to_string(place.line) + ": " + failure.message + "; " +
           failure.help;
  }

  static std::set<fs::path> listing() {
    return {fs::recursive_directory_iterator("."), fs::recursive_directory_iterator()};
  }

  fs::path before = fs::current_path();
  TempDir home;
  TempDir cache;
  int compiles = 0;
};

TEST_F(Building, NamesAFunctionOfTheToolkitsThatTheSimulatorLacks) {
  write_file("newer/runtime.c", "void cudaFree(void) {} void cudaOfTomorrow(void) {}\n");
  write_file("old/main.c", "void cudaFree(void); int main(void) { cudaFree(); }\n");
  write_file("new/main.c", "void cudaOfTomorrow(void); int main(void) { cudaOfTomorrow(); }\n");
  ASSERT_TRUE(sandbox::run({.argv = {"sh", "-ec",
                                     "gcc -shared newer/runtime.c -o newer/libcudart.so;"
                                     "gcc old/main.c newer/libcudart.so -o old/program;"
                                     "gcc new/main.c newer/libcudart.so -o new/program"}})
                  .succeeded());
  compile::Toolkit toolkit = compile::require_toolkit();
  toolkit.library_dirs = {"newer"};
  EXPECT_EQ(function_too_new_in("old", toolkit), "");
  EXPECT_EQ(function_too_new_in("new", toolkit), "cudaOfTomorrow");
}

TEST_F(Building, AChangeToAnIncludedFileBuildsAgain) {
  const Build first = built({"hw/main.c", "hw/status.h"});
  write_file("hw/output.txt", "what the program wrote");
  EXPECT_EQ(built({"hw/main.c"}).program, first.program);
  EXPECT_EQ(compiles, 1);

  write_file("hw/status.h", "#define STATUS 4\n");
  EXPECT_EQ(status_of(built({"hw/main.c"})), 4);
  EXPECT_EQ(status_of(first), 3) << "a build stays while it is in use";
}

TEST_F(Building, AHeaderThatComesToHideAnotherBuildsAgain) {
  write_file("far/status.h", "#define STATUS 5\n");
  fs::remove("hw/status.h");
  EXPECT_EQ(status_of(built({"hw/main.c"}, "-Ifar")), 5);
  write_file("hw/status.h", "#define STATUS 6\n");
  EXPECT_EQ(status_of(built({"hw/main.c"}, "-Ifar")), 6);
}

TEST_F(Building, OddNamesAndPastedCodeBuildAsCleanOnesDo) {
  const std::string odd = "$(touch hit) `touch hit`/my \"main\", (1).c";
  write_file(odd, "#include \"../hw/status.h\"\nint main(void) { return STATUS; }\n");
  EXPECT_EQ(status_of(built({odd})), 3);
  EXPECT_FALSE(fs::exists("hit"));

  write_file("hw/status.h", "#define\u00a0STATUS 7\r\n");
  EXPECT_EQ(status_of(built({"hw/main.c"})), 7);
  EXPECT_EQ(status_of(built({odd})), 7);
  write_file("hw/status.h", "\n\u00a0#error stop\n");
  EXPECT_HAS(error_in({"hw/main.c"}), "hw/status.h:2: #error stop");
}

TEST_F(Building, AMakefileLeavesItsFolderAndItsNeighboursClean) {
  write_file("common/util.c", "int util(void) { return 10; }\n");
  write_file("hw/status.h", "int util(void);\n#define STATUS util()\n");
  write_file("hw/Makefile",
             "all: prog\r\n\t./prog\r\nprog: main.o ../common/util.o\r\n\tcc -s $^ -o $@\r\n");
  const std::set<fs::path> clean = listing();
  const Build made = built({"hw"});
  EXPECT_EQ(status_of(made), 10);
  EXPECT_EQ(listing(), clean);
  EXPECT_TRUE(lines::Module(made.program).find_definition("main")) << "it has source lines";

  write_file("common/util.c", "\nint util(void) { return x; }\n");
  EXPECT_HAS(error_in({"hw"}), "common/util.c:2: 'x' undeclared");
}

TEST_F(Building, WhatTheUsersOwnMakeLeftIsMadeAgain) {
  write_file("hw/Makefile", "prog: main.o\n\tcc $^ -o $@\n");
  ASSERT_TRUE(sandbox::run({.argv = {"make", "-C", "hw"}}).succeeded());
  write_file("hw/status.h", "#define STATUS 4\n");  // which the Makefile does not know of
  EXPECT_EQ(status_of(built({"hw"})), 4);
}

TEST_F(Building, AMakefilesOtherInputsCountToo) {
  write_file("hw/Makefile", "prog:\n\tcc -DMORE=$(shell cat more.txt) $(EXTRA) *.c -o $@\n");
  write_file("hw/status.h", "#define STATUS (MORE)\n");
  write_file("hw/more.txt", "1");
  EXPECT_EQ(status_of(built({"hw"})), 1);
  write_file("hw/log.txt", "");
  EXPECT_EQ(status_of(built({"hw"})), 1);
  EXPECT_EQ(compiles, 1);

  write_file("hw/more.txt", "2");
  EXPECT_EQ(status_of(built({"hw"})), 2);
  ::setenv("EXTRA", "-UMORE -DMORE=9", 1);
  EXPECT_EQ(status_of(built({"hw"})), 9);
  ::unsetenv("EXTRA");
  write_file("hw/second.c", "int main(void) { return 0; }\n");
  EXPECT_HAS(error_in({"hw"}), "these files are several programs");
}

TEST_F(Building, AFolderMustMakeOneProgram) {
  write_file("hw/other.c", "int main(void) { return 8; }\n");
  write_file("hw/Makefile", "all: main other\n");
  EXPECT_HAS(refusal({"hw"}), "builds 2 programs: main, other; choose one, as with --target main");
  EXPECT_EQ(status_of(built({"hw"}, "", "other")), 8);
  EXPECT_HAS(refusal({"hw"}, "", "third"), "hw/Makefile has no target third");
  write_file("hw/Makefile", "all: main.o\n");
  EXPECT_HAS(refusal({"hw"}), "builds no program");
  write_file("hw/Makefile", "all:\n    cc main.c\n");
  EXPECT_HAS(error_in({"hw"}), "hw/Makefile:2: missing separator; a command's line must start");
}

TEST_F(Building, ACMakeProgramFindsItsLibraryAndTheUsersFiles) {
  write_file("hw/data.c", R"(#include <stdio.h>
int first_byte(void) { return fgetc(fopen(FOLDER "/data.txt", "r")); })");
  write_file("hw/status.h", "int first_byte(void);\n#define STATUS first_byte()\n");
  write_file("hw/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
project(hw C)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)
add_library(data SHARED data.c)
set_target_properties(data PROPERTIES VERSION 1.2 SOVERSION 1)
target_compile_definitions(data PRIVATE FOLDER="${CMAKE_SOURCE_DIR}")
add_executable(prog main.c)
target_link_libraries(prog data)
)");
  write_file("hw/data.txt", "A");
  const std::set<fs::path> clean = listing();
  const Build made = built({"hw"});
  EXPECT_EQ(listing(), clean);
  write_file("hw/data.txt", "B");
  EXPECT_EQ(status_of(made), 'B');

  write_file("hw/CMakeLists.txt", "project(hw NONE)\nadd_program(prog)\n");
  EXPECT_HAS(error_in({"hw"}), "hw/CMakeLists.txt:2: Unknown CMake command");
}

TEST_F(Building, WhatCudaLacksComesWithAdvice) {
  write_file("hw/status.h", "#include <helper_cuda.h>\n");
  EXPECT_HAS(error_in({"hw/main.c"}), "helper_cuda.h is not part of CUDA");
  write_file("hw/status.h", "struct cudaDeviceProp {} device;\n#define STATUS device.clockRate\n");
  EXPECT_HAS(error_in({"hw/main.c"}), "cudaDevAttrClockRate");
  for (const std::string files : {"main.c", "*.c"}) {  // make runs the second in a shell
    write_file("hw/Makefile", "V = 10.1\nall:\n\t/no/cuda-$(V)/bin/nvcc " + files + "\n");
    EXPECT_HAS(error_in({"hw"}), "write plain `nvcc`");
  }
}

TEST_F(Building, AnotherMachinesToolkitGivesWayToThisOnes) {
  write_file("hw/common.mk", "CUDA ?= /no/cuda/\nOTHER = /no/cuda-samples\n");
  write_file("hw/Makefile",
             "include common.mk\nprog:\n\ttest $(OTHER) = /no/cu''da-samples\n"
             "\t$(CUDA)/bin/nvcc -c *.c\n\tcc main.o -o $@\n");
  EXPECT_EQ(status_of(built({"hw"})), 3);
  EXPECT_HAS(read_file("hw/common.mk"), "/no/cuda/");
  write_file("hw/common.mk", "CUDA = /no/cuda\n$(error it has changed)\n");
  EXPECT_HAS(error_in({"hw"}), "it has changed");
}

TEST_F(Building, AWrongPathOrFlagSaysWhatToType) {
  EXPECT_HAS(refusal({"hw/mian.c"}), "did you mean hw/main.c?");
  EXPECT_HAS(refusal({"hw/main.c", "1000"}), "arguments after --");
  EXPECT_HAS(refusal({"hw"}), "has no Makefile or CMakeLists.txt");
  EXPECT_HAS(refusal({"hw", "hw/main.c"}), "either source files or one folder");
  EXPECT_HAS(refusal({"hw/status.h"}), "not a source file");
  EXPECT_HAS(refusal({"/bin/sh"}), "overlab trace -- /bin/sh");
  EXPECT_HAS(refusal({"hw/main.c"}, "--fast"), "Unknown option '--fast'");
  EXPECT_HAS(refusal({"hw/main.c"}, "$(touch hit)"), "cannot split");
  EXPECT_HAS(refusal({"hw/main.c"}, "-c"), "makes no program");
}

TEST_F(Building, TheDriverApiIsNamedAndNotSimulated) {
  EXPECT_EQ(status_of(built({"hw/main.c"}, "-lcuda")), 3) << "linking alone does no harm";
  write_file("hw/status.h", "int cuInit(unsigned);\n#define STATUS cuInit(0)\n");
  for (const char* flags : {"-lcuda", ""}) {
    const Failure failure = built({"hw/main.c"}, flags).failure.value();
    EXPECT_EQ(failure.kind, Failure::Kind::unsupported);
    EXPECT_HAS(failure.message, "CUDA's driver API");
  }
}

}  // namespace
}  // namespace overlab::project
