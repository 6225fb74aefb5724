#include <dlfcn.h>
#include <gtest/gtest.h>

#include <array>

#include "base/sandbox/process.h"
#include "capture/lines/ownership.h"
#include "capture/lines/resolver.h"
#include "capture/record/stack.h"
#include "run/compile/toolkit.h"

namespace overlab::lines {
namespace {

constexpr std::string_view source = R"(#include <algorithm>
static void (*hook)();
__global__ void plain(int) {}
template <typename T> __global__ void generic(T) {}
inline void helper(int value) { plain<<<1, 1>>>(value); }
struct Other { void run() { hook(); } };
extern "C" void enter(void (*given)(), int which) {
  hook = given;
  if (which == 0) helper(1);
  if (which == 1) generic<<<1, 1>>>(1.0f);
  if (which == 2) std::for_each(&which, &which + 1, [](int) { Other().run(); });
  hook = nullptr;
}
void run(int) {}
)";

// Stands in for the runtime, so that a launch is seen with no GPU.
constexpr std::string_view runtime = R"(
#define NOTHING(name) extern "C" long name() { return 0; }
NOTHING(__cudaRegisterFatBinary) NOTHING(__cudaRegisterFatBinaryEnd) NOTHING(__cudaRegisterFunction)
NOTHING(__cudaUnregisterFatBinary) NOTHING(__cudaInitModule) NOTHING(__cudaGetKernel)
NOTHING(__cudaPushCallConfiguration) NOTHING(__cudaPopCallConfiguration)
extern "C" { void (*launched)(); }
extern "C" int cudaLaunchKernel() { launched(); return 0; }
extern "C" int __cudaLaunchKernel() { launched(); return 0; }
)";

Site recorded;

void take_stack() {
  std::array<std::uintptr_t, 64> addresses;
  recorded = record::site_of(record::read_stack(addresses));
}

/// A CUDA file, compiled and loaded.
class Built {
 public:
  explicit Built(std::vector<std::string> flags) {
    write_file(folder() / "user.cu", source);
    write_file(folder() / "runtime.cpp", runtime);
    const compile::Toolkit toolkit = compile::require_toolkit();
    if (!toolkit.host_compiler.empty())
      flags.insert(flags.end(), {"-ccbin", toolkit.host_compiler});
    flags.insert(flags.begin(), {toolkit.nvcc, "-shared", "-cudart", "none", "-Xcompiler", "-fPIC",
                                 "user.cu", "runtime.cpp", "-o", object()});
    const sandbox::Outcome outcome = sandbox::run({.argv = flags, .directory = folder()});
    library_ = dlopen(object().c_str(), RTLD_NOW);
    if (library_ == nullptr) throw std::runtime_error(outcome.output + dlerror());
    *static_cast<void (**)()>(dlsym(library_, "launched")) = take_stack;
  }

  const fs::path& folder() const { return folder_.path(); }
  fs::path object() const { return folder() / "user.so"; }

  Resolver::Options options() const {
    return {object(), [](const fs::path& file) {
              return file.filename() == "runtime.cpp" ? "" : file.filename().string();
            }};
  }

  /// "line function" for each frame of the call that `which` makes.
  std::string frames(int which) const {
    reinterpret_cast<void (*)(void (*)(), int)>(dlsym(library_, "enter"))(take_stack, which);
    std::string text;
    for (const Frame& frame : Resolver(options()).resolve(recorded).frames) {
      text += (text.empty() ? "" : ", ") + std::to_string(frame.line) + ' ' + frame.function;
    }
    return text;
  }

 private:
  TempDir folder_;
  void* library_ = nullptr;
};

TEST(Lines, OnlyTheUsersFramesAreKept) {
  const Built built({"-g"});
  EXPECT_EQ(built.frames(0), "5 helper, 9 enter");
  EXPECT_EQ(built.frames(1), "10 enter");
  EXPECT_EQ(built.frames(2), "6 run, 11 operator(), 11 enter");

  Resolver resolver(built.options());
  const auto definition = resolver.find_definition("run");
  ASSERT_TRUE(definition);
  EXPECT_EQ(std::pair(definition->file, definition->line), std::pair(std::string("user.cu"), 14));
  EXPECT_FALSE(resolver.find_definition("setup"));

  Trace trace{.sites = {recorded}};
  resolver.resolve(trace);
  trace.sites.push_back(recorded);
  resolver.resolve(trace);
  EXPECT_EQ(trace.frame(0)->line, 6);
  EXPECT_EQ(trace.frame(1)->line, 6);
}

TEST(Lines, InlinedFunctionsKeepTheirLines) {
  const Built built({"-g", "-O2"});
  EXPECT_EQ(built.frames(0), "5 helper, 9 enter");
  EXPECT_EQ(built.frames(1), "10 enter");
  EXPECT_EQ(built.frames(2), "6 run, 11 operator(), 11 enter");
}

TEST(Lines, WithoutLineInformationFunctionsAreStillNamed) {
  EXPECT_EQ(Built({}).frames(0), "0 helper(int), 0 enter");
}

TEST(Lines, AModuleThatCannotBeReadGivesNoFrames) {
  const TempDir folder;
  write_file(folder.path() / "text", "not a program");
  const Site site{
      {{.module = folder.path() / "text", .offset = 4}, {.module = folder.path() / "gone"}}};
  EXPECT_TRUE(Resolver({}).resolve(site).frames.empty());
}

TEST(Lines, ALibraryIsKnownByTheNameThatItsUserCalls) {
  EXPECT_EQ(library_of({.function = "cublasDnrm2_v2", .module = "libcublas.so.13"}), "cublasDnrm2");
  EXPECT_EQ(library_of({.function = "cufftExecC2C", .module = "static"}), "cufftExecC2C");
  EXPECT_EQ(library_of({.module = "libcublasLt.so.13"}), "libcublas");
  EXPECT_EQ(library_of({.module = "libtorch_cuda.so"}), "PyTorch");
  EXPECT_EQ(library_of({"/opt/cccl/thrust/reduce.h", 9, "reduce<float*>"}), "thrust::reduce");
  EXPECT_EQ(library_of({"/home/thrust/main.cu", 9, "cublasHelper"}), "");
  EXPECT_EQ(library_of({.function = "cublasHelper(int)", .module = "program"}), "");
}

TEST(Lines, OnlySourcesThatAreThereAreLoaded) {
  const TempDir folder;
  write_file(folder.path() / "own.cu", "text");
  Trace trace{.sites = {{{{"own.cu", 1}, {"gone.cu", 1}, {"/dev/zero", 1}}}}};
  load_sources(trace, folder.path());
  EXPECT_EQ(trace.sources, (std::map<std::string, std::string>{{"own.cu", "text"}}));
}

}  // namespace
}  // namespace overlab::lines
