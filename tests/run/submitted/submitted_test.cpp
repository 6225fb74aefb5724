// Most of these programs are C, which builds in a fraction of the time that CUDA takes.
#include "run/submitted/submitted.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/sandbox/process.h"
#include "base/text.h"
#include "capture/lines/resolver.h"
#include "support/text.h"

namespace overlab::submitted {
namespace {

using Words = std::vector<std::string>;
using Files = std::map<std::string, std::string>;

const std::string starter = "// overlab: sums\nint main() { /* TODO */ }\n";
const std::string serial = "int main() { cudaMemcpy(a, b); }  // no cudaStreamCreate here\n";
const std::string streamed = "int main(int n, char** v)\n{ cudaStreamCreate(&s); }\n";

class Submitted : public testing::Test {
 protected:
  Submitted() {
    lab.name = "sums";
    lab.folder = "20-sums";
    lab.dir = top.path() / "course/labs/20-sums";
    write_file(lab.starter(), starter);
    lab.rubric.program = {.usage = {"N", "SEGMENT"}, .cases = {{"even", {"8", "2"}}}};
  }

  ProgramRubric& rubric() { return *lab.rubric.program; }

  /// Each lies in a new folder.
  Request handed(const Files& files, const std::string& line = "") {
    const fs::path root = top.path() / ("student " + std::to_string(++students));
    for (const auto& [name, text] : files) write_file(root / name, text);
    return {.solution = root, .root = root, .program_line = line, .cache = top.path() / "cache"};
  }

  /// The program's name, or why there is none. Given its main file, `find` must find the same.
  std::string chosen(const Files& files, const std::string& line = "") {
    Request request = handed(files, line);
    const Found found = find(lab, request);
    if (found.failure) return found.failure->message + "; " + found.failure->help;
    request.solution = found.main;
    if (is_file(found.main)) {
      EXPECT_EQ(find(lab, request).digest, found.digest) << found.name;
    }
    return found.name + (found.arguments ? " -- " + join(*found.arguments, "|") : "");
  }

  int status_of(const Request& request) {
    const Program program = build(lab, request);
    if (!program.failure) return sandbox::run({.argv = {program.build->program}}).code;
    ADD_FAILURE() << program.failure->message << "\n" << program.failure->detail;
    return -1;
  }

  std::string error_of(const Request& request) {
    const Failure failure = build(lab, request).failure.value();
    EXPECT_EQ(failure.kind, Failure::Kind::compile);
    const Frame place = failure.site.frames.empty() ? Frame() : failure.site.frames[0];
    return fmt::format("{}:{}: {}; {}", place.file, place.line, failure.message, failure.help);
  }

  TempDir top;
  Lab lab;
  int students = 0;
};

TEST_F(Submitted, WhatPlainlyTellsProgramsApartChoosesOne) {
  EXPECT_EQ(chosen({{"hw/Any Name.CU", serial}, {"hw/notes.txt", "int main() {}"}}),
            "hw/Any Name.CU");
  EXPECT_EQ(chosen({{"a.cu", serial}, {"b.cu", streamed}}), "b.cu");
  EXPECT_EQ(chosen({{"solution.cu", starter + "\r\n"}, {"z.cu", serial}}), "z.cu");
  EXPECT_EQ(chosen({{"a.cu", streamed}, {"b.cu", "// overlab: sums\n" + streamed}}), "b.cu");
  EXPECT_EQ(chosen({{"a.cu", streamed}, {"backup/a.cu", streamed}}), "a.cu");
  EXPECT_EQ(chosen({{"a.cu", streamed}, {"b.cu", streamed + "\n"}, {"Makefile", "b: b.cu\n"}}),
            "b.cu");
  EXPECT_EQ(chosen({{"k.cu", "#ifdef TEST\n" + streamed + "#endif\n"}, {"m.cpp", serial}}),
            "m.cpp");
  EXPECT_EQ(chosen({{"old.cu", "#if 0\n" + streamed + "#endif\n"}, {"m.cu", serial}}), "m.cu");
  EXPECT_EQ(chosen({{"20-sums/solution.cu", starter}, {"21-b/a.cu", "// overlab: b\n" + streamed}}),
            "20-sums/solution.cu");
  EXPECT_EQ(chosen({{"reference/20-sums/solution.cu", streamed}, {"a.cu", serial}}), "a.cu");
  EXPECT_EQ(chosen({{"code.txt", "__global__ void k() {}\n" + serial}}), "code.txt");
  EXPECT_EQ(chosen({{"hw.ipynb", R"({"cells": [{"cell_type": "code", "source":
                     ["%%writefile add.cu\n", "int main() {}"]}]})"}}),
            "hw.ipynb/add.cu");
  EXPECT_EQ(find(lab, handed({{"a.cu", serial}, {"b.cu", streamed}})).note,
            "graded b.cu, not a.cu");
}

TEST_F(Submitted, NothingIsGuessed) {
  EXPECT_EQ(chosen({{"a.cu", streamed}, {"ex/b.cu", streamed + "\n"}, {"c.cu", serial}}),
            "more than one program could be the solution: a.cu, ex/b.cu; say which with a comment "
            "in its file, such as `// overlab-program: a.cu`");
  EXPECT_HAS(chosen({{"a.cu", "// overlab: sums\n" + serial}, {"b.cu", streamed}}),
             "more than one");
  EXPECT_HAS(chosen({{"report.pdf", "%PDF"}}), "there is no source file");
  EXPECT_HAS(chosen({{"a.cu", "int main();"}, {"b.cu", "void f() {}"}}),
             "none of a.cu, b.cu has main");
}

TEST_F(Submitted, PatternsAreTriedInOrder) {
  rubric().sources = {"solution.cu", "*ex*2/*.cu", "hw4/Makefile"};
  const std::string other = streamed + "\n";
  EXPECT_EQ(chosen({{"solution.cu", starter}, {"r/Ex_2/a.cu", serial}, {"r/ex3/b.cu", other}}),
            "r/Ex_2/a.cu");
  EXPECT_EQ(chosen({{"hw4/Makefile", "all:"}, {"hw4/src/a.cu", streamed}, {"hw5/b.cu", other}}),
            "hw4/src/a.cu");
  EXPECT_EQ(chosen({{"only.cu", serial}}), "only.cu");
  EXPECT_HAS(chosen({{"a.cu", serial}, {"b.cu", streamed}}),
             "no program is named as this lab asks (solution.cu or *ex*2/*.cu or hw4/Makefile); "
             "there are a.cu, b.cu");
}

TEST_F(Submitted, ALineSaysWhichFilesAndArguments) {
  const std::string told = "// overlab-program: -- {N} 4 'a b'\n" + serial;
  const Files two = {{"hw/a.cu", streamed}, {"hw/b.cu", told}};
  EXPECT_EQ(chosen(two), "hw/b.cu -- {N}|4|a b");
  EXPECT_EQ(chosen(two, "-- {segment}"), "hw/b.cu -- {segment}");
  EXPECT_EQ(chosen(two, "b.cu"), "hw/b.cu -- {N}|4|a b");
  EXPECT_EQ(chosen(two, "hw/A*.cu --"), "hw/a.cu -- ");
  EXPECT_EQ(
      chosen({{"a.cu", "/* overlab-program: x/b.cu -- {1} */\n" + streamed}, {"x/b.cu", serial}}),
      "x/b.cu -- {1}");
  EXPECT_EQ(chosen({{"a-1.cu", "// overlab-program: a.cu -- {1}\n" + serial}}), "a-1.cu -- {1}");
  EXPECT_EQ(chosen({{"Makefile", "# overlab-program: --target two\none: a.cu\ntwo: b.cu\n"},
                    {"a.cu", streamed},
                    {"b.cu", serial}}),
            "b.cu");

  EXPECT_HAS(chosen(two, "c.cu"), "names c.cu, but no file is called that");
  EXPECT_THROW(chosen(two, "-- {M}"), InputError);
  EXPECT_THROW(chosen(two, "{N} 4"), InputError);
  EXPECT_EQ(error_of(handed({{"a.cu", "\n// overlab-program: -- {M}\n" + serial}})),
            "a.cu:2: {M} is none of this lab's arguments; write {N} or {SEGMENT}; write the line "
            "as `// overlab-program: a.cu -- {N} {SEGMENT}`");
}

TEST_F(Submitted, TheDefaultLineGivesWhatNoOtherDoes) {
  const auto line_for = [&](const std::string& own, const std::string& staffs) {
    Request request = handed({{"a.cu", streamed}, {"b c.cu", own + serial}}, staffs);
    request.default_line = "a.cu --nvcc '-DA -DB' -- {N} \"it's\"";
    const Found found = find(lab, request);
    const Found again = find(lab, {found.main, request.root, found.program_line});
    EXPECT_EQ(again.digest, found.digest);
    return found.name + ": " + found.program_line;
  };
  EXPECT_EQ(line_for("", ""), R"(a.cu: a.cu --nvcc '-DA -DB' -- {N} 'it'"'"'s')");
  EXPECT_EQ(line_for("// overlab-program: -- {1}\n", ""), "b c.cu: --nvcc '-DA -DB'");
  EXPECT_EQ(line_for("", "'b c.cu' --nvcc=-DC --"), "b c.cu: 'b c.cu' --nvcc -DC --");
}

TEST_F(Submitted, TheDigestCoversWhatTheBuildIsGivenAndNothingElse) {
  const Files base = {{"ex/a.cu", "#include \"../u.h\"\nint f();\n" + streamed},
                      {"ex/f.cpp", "int f() { return 1; }"},
                      {"u.h", ""},
                      {"ex/Makefile", "a: a.cu"},
                      {"ex/report.md", ""},
                      {"other/g.cu", "int g() { return 1; }"}};
  const Found found = find(lab, handed(base));
  EXPECT_EQ(join(found.sources, " ", [](auto& file) { return file.first; }),
            "ex/a.cu ex/f.cpp u.h");
  for (const auto& [name, text] : base) {
    Files changed = base;
    changed[name] += "\n";
    EXPECT_EQ(find(lab, handed(changed)).digest != found.digest, found.files.contains(name))
        << name;
  }
  EXPECT_EQ(found.files.size(), 4);
  EXPECT_NE(find(lab, handed(base, "-- {N}")).digest, found.digest);
}

TEST_F(Submitted, SourcesHeadersAndProvidedFilesAreBroughtTogether) {
  write_file(lab.dir / "given.h", "#define GIVEN 1\nint given(void);\n");
  write_file(lab.dir / "given.c", "int given(void) { return 2; }\n");
  rubric().provided = {"given.h", "given.c"};
  rubric().flags = "-DFLAG=4";
  const Files files = {{"my $hw/main.c",
                        "#include \"given.h\"\n#include \"../inc/Util.h\"\n#include <far.h>\n"
                        "int main(void) { return GIVEN + given() + FLAG + util() + FAR; }\n"},
                       {"my $hw/given.h", "#define GIVEN 100\n"},
                       {"my $hw/scratch.c", "this is no C"},
                       {"lib/util.h", "int util(void);\n"},
                       {"lib/main.c", "int util(void) { return 8; }\n"},
                       {"lib/far.h", "#define FAR 16\n"}};
  EXPECT_EQ(status_of(handed(files)), 31);

  const Program first = build(lab, handed(files));
  EXPECT_EQ(first.build->program, build(lab, handed(files)).build->program) << "it is cached";
  lines::Resolver resolver({.only_module = first.build->program, .shown_name = first.shown_name});
  EXPECT_EQ(resolver.find_definition("main").value().file, "my $hw/main.c");
  EXPECT_TRUE(first.sources.contains("lib/util.h"));
  EXPECT_FALSE(first.sources.contains("my $hw/given.h"));
}

TEST_F(Submitted, TheLabMayProvideMain) {
  write_file(lab.starter(), "int work(void) { return 0; }\n");
  write_file(lab.dir / "main.c", "int work(void);\nint main(void) { return work(); }\n");
  rubric().provided = {"main.c"};
  EXPECT_EQ(status_of(handed({{"mine.c", "int work(void) { return 5; }"},
                              {"main.c", "int main(void) { return 6; }"}})),
            5);
}

const std::string main_c = "#ifndef X\n#define X 1\n#endif\nint main(void) { return X; }\n";

TEST_F(Submitted, ARecipeBuildsOnlyTheChosenProgram) {
  const std::string broken = "int main(void) { return nothing; }\n";
  EXPECT_EQ(status_of(handed(
                {{"Makefile",
                  "all: gone\nall: both\nboth:\n\tcc a.c -o a\n\tcc -DX=7 b.c -o b\n\t./none\n"},
                 {"a.c", broken},
                 {"b.c", main_c},
                 {"b", "stale"}},
                "b.c")),
            7);
  EXPECT_EQ(status_of(handed({{"Makefile", "one: a.c\n\tcc a.c\ntwo: b.c\n\tcc -DX=8 b.c\n"},
                              {"a.c", broken},
                              {"b.c", main_c}},
                             "b.c")),
            8);
  EXPECT_HAS(error_of(handed(
                 {{"Makefile", "all:\n\tcc b.c -o x\n\tcc -DX=2 b.c -o y\n"}, {"b.c", main_c}})),
             "Makefile builds 2 programs: x, y; say which");
  EXPECT_HAS(error_of(handed({{"ex/Makefile", "a: a.c\n\tcc a.c\n"}, {"ex/a.c", broken}})),
             "ex/a.c:1: 'nothing' undeclared");
}

TEST_F(Submitted, ARecipeForAnotherMachineCostsNothing) {
  EXPECT_EQ(status_of(handed({{"Makefile", "b: b.c\n\t/opt/their/cc b.c\n"}, {"b.c", main_c}})), 1);
  EXPECT_EQ(status_of(handed(
                {{"Makefile", "b: b.c\n\t/opt/cuda-9/bin/nvcc -DX=2 b.c\n"}, {"b.c", main_c}})),
            2);
  const std::string per_thread =
      "int main(void) {\n#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM\nreturn 3;\n#endif\n}\n";
  EXPECT_EQ(status_of(handed({{"Makefile", "b: b.c\n    nvcc --default-stream per-thread b.c\n"},
                              {"b.c", per_thread}})),
            3);
}

TEST_F(Submitted, APragmaIsEnoughToGetOpenMp) {
  const std::string threads =
      "int main(void) {\nint n = 0;\n#pragma omp parallel num_threads(3) reduction(+ : "
      "n)\n++n;\nreturn n;\n}\n";
  EXPECT_EQ(status_of(handed({{"b.c", threads}})), 3);
}

TEST_F(Submitted, ASolutionWithoutMainIsToldWhatItLacks) {
  EXPECT_HAS(error_of(handed({{"s.cu", "#include \"lab.h\"\nvoid run(const Job& job) {}\n"}})),
             "s.cu has `run` and no main, so it is for another lab");
  EXPECT_HAS(error_of(handed({{"k.c", "void f(void) {}\n"}})), "k.c has no main");
}

TEST_F(Submitted, ASandboxedBuildReachesOnlyItsOwnFiles) {
  const fs::path secret = top.path() / "course/secret.h";
  const fs::path outside = top.path() / "cache/written";
  write_file(secret, "#define X 9\n");
  int tried = 0;
  for (const auto way : {sandbox::Confinement::bubblewrap, sandbox::Confinement::landlock}) {
    if (!sandbox::works(way)) continue;
    const auto confined = [&](Files files) {
      files["b.c"] += "// " + std::to_string(tried) + "\n";
      Request request = handed(files);
      request.isolation = {.hidden = {top.path()}, .confinement = way};
      return request;
    };
    ++tried;
    const std::string recipe = fmt::format(
        "b: b.c\n\t-cat {} > found.h\n\t-touch {}\n\t-ln -s {} ../../status\n"
        "\techo '#define X 5' >> found.h\n\tcc -Werror -include found.h b.c -o b\n",
        secret, outside, outside);
    EXPECT_EQ(status_of(confined({{"Makefile", recipe}, {"b.c", main_c}})), 5);
    EXPECT_FALSE(fs::exists(outside));

    if (!sandbox::find_program("cmake").empty() && way == sandbox::Confinement::bubblewrap) {
      EXPECT_EQ(status_of(confined({{"CMakeLists.txt",
                                     "cmake_minimum_required(VERSION 3.18)\nproject(p C)\n"
                                     "add_executable(b b.c)\nadd_compile_definitions(X=6)\n"},
                                    {"b.c", main_c}})),
                6);
    }

    for (const std::string name : {secret.c_str(), "../course/secret.h", "linked.h"}) {
      const Request request = confined({{"b.c", "#include \"" + name + "\"\n" + main_c}});
      fs::create_symlink(secret, request.root / "linked.h");
      EXPECT_HAS(error_of(request), "b.c:1: " + name + ": ");
    }
  }
  if (tried == 0) GTEST_SKIP() << "no sandbox works here";
}

}  // namespace
}  // namespace overlab::submitted
