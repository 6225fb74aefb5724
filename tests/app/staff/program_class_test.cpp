// From an instructor's program to a class's grades, with one small CUDA program.

#include <gtest/gtest.h>

#include <regex>

#include "app/staff/shell.h"
#include "base/text.h"
#include "support/paths.h"
#include "support/text.h"

namespace overlab {
namespace {

using test::replaced;

const std::string doubling = R"(#include <cstdio>
#include <cstdlib>
__global__ void twice(int* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}
int main(int, char** argv) {
  const int n = std::atoi(argv[1]), part = n / 4;
  int *host, *device;
  cudaMallocHost(&host, n * sizeof(int));
  cudaMalloc(&device, n * sizeof(int));
  for (int i = 0; i < n; ++i) host[i] = i % 100;
  cudaStream_t streams[4];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (int s = 0, at = 0; s < 4; ++s, at += part) {
    cudaMemcpyAsync(device + at, host + at, part * sizeof(int), cudaMemcpyDefault, streams[s]);
    twice<<<(part + 255) / 256, 256, 0, streams[s]>>>(device + at, part);
    cudaMemcpyAsync(host + at, device + at, part * sizeof(int), cudaMemcpyDefault, streams[s]);
  }
  cudaDeviceSynchronize();
  long sum = 0;
  for (int i = 0; i < n; ++i) sum += host[i];
  std::printf("on 4 streams\nsum = %ld\n", sum);
}
)";

class ProgramClass : public test::Shell {
 protected:
  std::string grade(const std::string& options = "", int status = 0) const {
    const char* confined = sandbox::isolation_problem().empty() ? "" : " --no-sandbox";
    return run("overlab grade class --lab twice --course course --out out --backend sim " +
                   options + confined,
               status);
  }
  std::string grades() const { return run("tail -n +2 out/grades.csv | cut -d, -f1,4,5"); }
  std::string runs_of(const std::string& student) const {
    return run("ls -d out/results/" + student + "/twice/run-* | wc -l");
  }
};

TEST_F(ProgramClass, AnInstructorsProgramBecomesALabThatGradesAClass) {
  put("mine.cu", doubling);
  run("overlab new-lab twice --course course --from mine.cu -- 2097152");
  EXPECT_HAS(get("course/rubric/01-twice.yaml"), "scale: {fact: model_overlap");
  EXPECT_HAS(get("course/labs/01-twice/README.md"), "\nsum = ...\n```");
  put("course/reference/01-twice/right/folder/src/any.cu", doubling);
  EXPECT_HAS(run("overlab verify twice --course course --backend sim"), "3 of 3 solutions");

  const std::string second_argument = replaced(doubling, "argv[1]", "argv[2]");
  put("class/ada/hw/streams.cu", doubling);
  put("class/ada/hw/serial.cu", "int main() { does not compile }");
  put("class/bo.cu", doubling);
  put("class/cy/a.cu", second_argument);
  put("class/cy/b.cu", second_argument + "\n");
  EXPECT_HAS(grade("", 3), "cy,twice,file,a.cu");
  EXPECT_EQ(grades(), "ada,passed,100\nbo,passed,100\ncy,unjudged,\n");
  EXPECT_HAS(get("out/grades.csv"), "graded hw/streams.cu, not hw/serial.cu");
  EXPECT_HAS(get("out/class.html"), "twice: ada; bo");
  EXPECT_EQ(get("out/to-compare/twice/students/ada/solution.cpp"), doubling);

  const std::string header = "student,lab,set,value,reason\n";
  put("out/overrides.csv", header + "cy,,file,a.cu,\n");
  EXPECT_HAS(grade(), "cy,twice,program,'-- ITS ARGUMENTS,");
  EXPECT_HAS(get("out/grades.csv"), "if it takes other arguments, set `program`");
  put("out/overrides.csv", header + "cy,,program,a.cu -- x {1},\n");
  EXPECT_EQ(grade().find("ITS ARGUMENTS"), std::string::npos);
  EXPECT_EQ(grades(), "ada,passed,100\nbo,passed,100\ncy,passed,100\n");
  EXPECT_EQ(runs_of("ada"), "1\n");

  // Ada's work is no longer in the download, and the line for everyone is wrong for her.
  run("rm -r class/ada/*; touch class/ada/report.pdf");
  grade("--rescore");
  EXPECT_EQ(grades(), "ada,passed,100\nbo,passed,100\ncy,passed,100\n");
  put("out/overrides.csv", header + "cy,,program,a.cu -- x {1},\n*,,program,'-- 64,\n");
  grade();
  EXPECT_EQ(grades(), "ada,failed,0\nbo,failed,0\ncy,passed,100\n");
  EXPECT_EQ(runs_of("cy"), "2\n");
  put("out/overrides.csv", header + "*,,program,-- {N},\n");
  EXPECT_HAS(grade("", 2), "overrides.csv:2: {N} is none of this lab's arguments");

  EXPECT_HAS(run("overlab check class/cy --lab twice --course course --backend sim "
                 "--program 'a.cu -- x {1}' --save-trace t.json"),
             "100/100");
  EXPECT_HAS(run("overlab autograde class/bo.cu --lab twice --course course --no-sandbox"),
             "\"score\": 100");
  EXPECT_HAS(run("overlab analyze t.json --course course"), "100/100");
}

TEST_F(ProgramClass, ALabGetsTheInstructorsLibraryAndData) {
  const std::string program = "#include \"lib/size.h\"\n" +
                              replaced(doubling, "std::atoi(argv[1])", "size_in(argv[1] + 3)");
  put("mine/main.cu", program);
  put("mine/lib/size.h", R"(#include <fstream>
inline int size_in(const char* file) {
  int size = 0;
  std::ifstream(file) >> size;
  return size;
})");
  put("mine/size.txt", "65536\n");
  EXPECT_HAS(run("overlab new-lab bare --course course --from mine -- -f=size.txt"), "--provide");
  run("overlab new-lab twice --course course --from mine --provide mine/lib -- -f=size.txt");
  EXPECT_HAS(get("course/rubric/02-twice.yaml"), "provided: [lib/size.h, size.txt]");
  EXPECT_HAS(get("course/rubric/02-twice.yaml"), "elementwise: true");
  put("student/any.cu", program);
  run("overlab check student/any.cu --lab twice --course course --backend sim");
}

TEST_F(ProgramClass, AnInstructorsCheckerGetsRandomInputs) {
  put("mine.cu", read_file(test::source_dir() / "reference/20-vector-add/solution.cu"));
  run("overlab new-lab add --course course --from mine.cu --checker vector-add.cpp -- 65536 8192");
  put("hidden.cu",
      read_file(test::source_dir() / "reference/20-vector-add/wrong/constants-hide-the-kernel.cu"));
  EXPECT_HAS(run("overlab check hidden.cu --lab add --course course --backend sim", 1),
             "add: 0/100");
}

TEST_F(ProgramClass, ACostIsShownAgainstItsOwnCase) {
  const std::string check = "overlab check add.cu --lab vector-add --backend sim";
  const std::string slow =
      read_file(test::source_dir() / "reference/20-vector-add/wrong/sync-in-the-loop.cu");
  const std::regex share("costs about [0-9.]+ ms of");
  put("add.cu", slow);
  const std::string large = run(check, 1);
  EXPECT_HAS(large, "this is the case 'large'");
  EXPECT_TRUE(std::regex_search(large, share)) << large;

  put("add.cu", replaced(slow, "a[i] + b[i]", "n == 70001 ? 0 : a[i] + b[i]"));
  const std::string ragged = run(check, 1);
  EXPECT_HAS(ragged, "this is the case 'ragged'");
  EXPECT_HAS(ragged, "In the case 'large'");
  EXPECT_FALSE(std::regex_search(ragged, share)) << ragged;
}

}  // namespace
}  // namespace overlab
