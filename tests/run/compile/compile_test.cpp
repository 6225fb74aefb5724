#include "run/compile/compile.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <cstdlib>
#include <future>

#include "base/error.h"
#include "base/sandbox/process.h"
#include "run/compile/cuda_parts.h"
#include "run/compile/diagnosis.h"
#include "run/compile/scan.h"

namespace overlab::compile {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

class Compile : public testing::Test {
 protected:
  Compile() {
    write_file(lab / "lab.h",
               "#pragma once\n#pragma GCC visibility push(default)\nstruct Job { int n; };\n"
               "__global__ void k(int);\n#pragma GCC visibility pop\n");
  }

  Sources read(const fs::path& name, std::string_view text, const fs::path& root = {}) {
    write_file(work / name, text);
    return read_sources(work / name, lab, root);
  }

  /// A toolkit whose nvcc is this script.
  Toolkit broken_toolkit(const std::string& script) {
    const fs::path nvcc = dir.path() / "broken/bin/nvcc";
    write_file(nvcc, "#!/bin/sh\n" + script + "\n");
    ::chmod(nvcc.c_str(), 0755);
    return {.nvcc = nvcc, .root = dir.path() / "broken"};
  }

  TempDir dir;
  fs::path lab = dir.path() / "lab";
  fs::path work = dir.path() / "my $work, \"here\"";
  Toolkit toolkit = require_toolkit();
  Options options{.cache = dir.path() / "the cache"};
};

TEST_F(Compile, FindsTheToolkitsParts) {
  EXPECT_GE(toolkit.version, 12000);
  EXPECT_TRUE(fs::exists(toolkit.include_dir / "cuda_runtime.h"));
  ::setenv("OVERLAB_NVCC", "/no/such/nvcc", 1);
  EXPECT_THROW(require_toolkit(), MachineError);
  ::unsetenv("OVERLAB_NVCC");
}

TEST_F(Compile, LooksPastAScriptThatOnlyCallsNvcc) {
  const fs::path script = broken_toolkit("exec " + toolkit.nvcc.string() + " \"$@\"").nvcc;
  const std::string path = std::getenv("PATH");
  ::setenv("PATH", script.parent_path().c_str(), 1);
  EXPECT_GE(require_toolkit().version, 12000);
  ::setenv("PATH", path.c_str(), 1);
}

TEST_F(Compile, LooksPastAToolkitThatItHasNoRunnersFor) {
  const fs::path old = dir.path() / "old";
  write_file(old / "include/cuda_runtime_api.h", "#define CUDART_VERSION  11050\n");
  write_file(old / "bin/nvcc", "#!/bin/sh\n");
  fs::permissions(old / "bin/nvcc", fs::perms::owner_all);
  const std::string path = std::getenv("PATH");
  ::setenv("PATH", (old / "bin").c_str(), 1);
  EXPECT_TRUE(cuda_parts(require_toolkit()) == cuda_parts(toolkit));
  ::setenv("PATH", path.c_str(), 1);

  ::setenv("OVERLAB_NVCC", (old / "bin/nvcc").c_str(), 1);
  const Toolkit named = require_toolkit();
  ::unsetenv("OVERLAB_NVCC");
  EXPECT_EQ(named.version, 11050);
  EXPECT_THROW(cuda_parts(named), MachineError);
}

TEST_F(Compile, OneEntryServesEqualTextUnderAnyName) {
  write_file(work / "common/twice.h",
             "#include \"../a/lab.h\"\ninline int twice(Job j) { return 2 * j.n; }\n");
  write_file(work / "a/lab.h", "#error the student's copy\n");
  // The comment is GBK, and its last byte is a backslash.
  const std::string text =
      "#include <cstring>\r\n#include \"lab.h\"\r\n// \xD6\xD0\xCE\xC4\x95\x5C\r\n"
      "#include \"../common/twice.h\"\r\n"
      "void run(Job j, char* p) { memcpy(p, p + 9, twice(j)); k<<<1, 1>>>(1); }\r\n";
  const Sources first = read("a/Solution (1).CU.txt", text);
  auto racer =
      std::async(std::launch::async, [&] { return compile_solution(toolkit, first, options); });
  const Compiled compiled = compile_solution(toolkit, first, options);
  ASSERT_FALSE(compiled.failure) << compiled.failure->message << compiled.failure->detail;
  EXPECT_EQ(racer.get().object, compiled.object);
  const std::string object = read_file(compiled.object);
  EXPECT_TRUE(has(object, "__wrap_memcpy"));
  EXPECT_TRUE(has(object, "__cudaPushCallConfiguration"));
  EXPECT_FALSE(has(object, "__cudaRegisterFatBinary")) << "the device's steps were not skipped";
  EXPECT_TRUE(fs::is_empty(options.cache / "staging"));

  const Compiled again = compile_solution(toolkit, read("b/x.cu", text), options);
  EXPECT_TRUE(again.cached);

  write_file(work / "common/twice.h", "\nint twice(Job j) { return nope; }\n");
  const Compiled edited = compile_solution(toolkit, read("b/x.cu", text, work), options);
  ASSERT_TRUE(edited.failure);
  EXPECT_EQ(edited.failure->kind, Failure::Kind::compile);
  EXPECT_EQ(edited.failure->message, "identifier \"nope\" is undefined");
  EXPECT_EQ(edited.failure->site.frames.at(0).file, "common/twice.h");
  EXPECT_EQ(edited.failure->site.frames.at(0).line, 2);
}

TEST_F(Compile, KeepsTheStudentsKernelEvenForAnUnknownGpu) {
  options.architecture = 990;
  const Compiled compiled =
      compile_solution(toolkit, read("s.cu", "__global__ void mine() {}\n"), options);
  ASSERT_FALSE(compiled.failure) << compiled.failure->detail;
  EXPECT_TRUE(has(read_file(compiled.object), "__cudaRegisterFunction"));
}

TEST_F(Compile, AnErrorWithNoLineOfTheStudentsIsStillTheirs) {
  const Compiled compiled =
      compile_solution(toolkit, read("s.cu", "int k;\n#include \"lab.h\"\n"), options);
  ASSERT_TRUE(compiled.failure);
  EXPECT_EQ(compiled.failure->kind, Failure::Kind::compile) << compiled.failure->detail;
}

TEST_F(Compile, ReadsNothingOutsideTheSubmission) {
  write_file(dir.path() / "secret.h", "int secret;\n");
  fs::create_directories(work);
  fs::create_symlink(dir.path() / "secret.h", work / "link.h");
  const std::string absolute = "#include \"" + (dir.path() / "secret.h").string() + "\"\n";
  EXPECT_EQ(
      read("s.cu", absolute + "#include \"link.h\"\n#include \"../secret.h\"\n", work).files.size(),
      1);
  EXPECT_EQ(read("s.cu", absolute + "#include \"link.h\"\n#include \"../secret.h\"\n").files.size(),
            4);

  if (const std::string problem = sandbox::isolation_problem(); !problem.empty())
    GTEST_SKIP() << problem;
  options.isolation.emplace();
  const Compiled refused = compile_solution(toolkit, read("s.cu", absolute, work), options);
  ASSERT_TRUE(refused.failure);
  EXPECT_EQ(refused.failure->kind, Failure::Kind::compile);
  EXPECT_TRUE(has(refused.failure->message, sandbox::works(sandbox::Confinement::bubblewrap)
                                                ? "No such file"
                                                : "Permission denied"));
  EXPECT_FALSE(compile_solution(toolkit, read("s.cu", "int fine;\n", work), options).failure);
}

TEST_F(Compile, TheMachinesFaultIsNeverACompileError) {
  const Sources sources = read("s.cu", "int fine;\n");
  for (const char* script :
       {"kill -9 $$", "exit 1", "sleep 5",
        "echo 'solution.cu:1:1: fatal error: error writing to ./x.s: No space left on device'; "
        "exit 1",
        "echo 'gcc: fatal error: Killed signal terminated program cc1plus'; exit 1",
        "echo '/cuda/crt/host_config.h:143:2: error: #error -- unsupported GNU version!'; exit "
        "1"}) {
    options.timeout = std::chrono::seconds(has(script, "sleep") ? 1 : 60);
    const Compiled compiled = compile_solution(broken_toolkit(script), sources, options);
    ASSERT_TRUE(compiled.failure) << script;
    EXPECT_EQ(compiled.failure->kind, Failure::Kind::machine) << script;
  }
  options.cache = lab / "lab.h" / "cache";
  EXPECT_TRUE(has(compile_solution(toolkit, sources, options).failure->message, "OVERLAB_CACHE"));
}

TEST_F(Compile, NamesFramesAsTheStudentWould) {
  write_file(work / "util.h", "");
  const Sources sources = read("a/mine.cu", "#include \"../util.h\"\n#include \"lab.h\"\n", work);
  const fs::path staged = "/cache/staging/x" / sources.staged_dir();
  Site site{{{.file = staged / "lab.h"},
             {.file = staged / "../util.h"},
             {.file = "/usr/include/vector"},
             {.file = "./solution.cu"}}};
  sources.rename(site);
  ASSERT_EQ(site.frames.size(), 2);
  EXPECT_EQ(site.frames[0].file, "util.h");
  EXPECT_EQ(site.frames[1].file, "a/mine.cu");
}

TEST_F(Compile, FollowsAnErrorInATemplateToTheStudentsLine) {
  const Sources sources = read("mine.cu", "", work);
  const Diagnosis said = diagnose(
      "solution.cu(2): warning #177-D: variable \"error\" was never referenced\n"
      "/usr/include/stl_algo.h(1938): error: no operator \"-\" matches these operands\n"
      "          detected during instantiation of \"void std::sort(I, I)\" at line 12 of "
      "solution.cu\n"
      "1 error detected in the compilation of \"solution.cu\".\n",
      sources);
  EXPECT_EQ(said.message, "no operator \"-\" matches these operands");
  EXPECT_EQ(said.place.line, 12);
  EXPECT_FALSE(has(said.text, "solution.cu"));
  EXPECT_EQ(
      diagnose("solution.cu:1:2: error: #error No space left on device", sources).machine_trouble,
      "");
}

TEST(Scan, SkipsTheDevicesPassOnlyWhereItHasNothingToSay) {
  const auto needs = [](const char* text) {
    return needs_device_pass({.files = {{.text = text}, {.staged = "../own.cuh"}},
                              .supplied = {{.text = "__global__ void lab(int);"}}});
  };
  for (const char* host :
       {"__global__ void k(int);\nvoid f() { k<<<1, 1>>>(0); }", "// __device__ int x;",
        "#include \"lab.h\"\nint n = std::lab(\"lab failed\");", "/* __global__ void k() {} */",
        "#include <vector>\n#include \"../own.cuh\""}) {
    EXPECT_FALSE(needs(host)) << host;
  }
  for (const char* device :
       {"__global__ void k() {}", "__global__ void k()\n// ;\n{}", "__constant__ int x;",
        "#define K __global__\nint f();", "#include <thrust/fill.h>", "#include NAME",
        "f('\"', 1'0); lab(1); f('\"', 1'0);", "void f() { lab(1); }", "LAUNCH(lab, 1);",
        "void f() { __syncthreads(); }", "template <class T> __global__ void k(T);",
        "auto s = \"/*\"; __device__ int x; auto t = \"*/\";",
        "int n = 1'000;\n__dev\\\nice__ int x;"}) {
    EXPECT_TRUE(needs(device)) << device;
  }
}

}  // namespace
}  // namespace overlab::compile
