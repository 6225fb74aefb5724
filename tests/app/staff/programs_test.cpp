// Whole programs in a class's download.

#include <gtest/gtest.h>

#include "app/staff/intake/archive.h"
#include "app/staff/intake/choose.h"
#include "base/text.h"
#include "judge/course/small_course.h"

namespace overlab::test {
namespace {

using namespace intake;
using Files = std::map<std::string, std::string>;

std::string program_with(const std::string& comment) {
  return "// " + comment + "\nint main() { cudaStreamCreate(&s); }\n";
}

class WholePrograms : public ProgramCourse {
 protected:
  /// For each lab, the first student's file and the note, or why there is none.
  std::string chosen(const Files& files, const std::vector<std::string>& names = {"sums"},
                     const ProgramLines& lines = {}) {
    const TempDir download;
    for (const auto& [name, text] : files) write_file(download.path() / name, text);
    write_file(download.path() / "zoe/solution.cu", "");
    const Download all = read_download(download.path(), course(), {});
    std::vector<Lab> labs;
    for (const std::string& name : names) labs.push_back(course().lab(name));
    const TempDir scratch;
    const Unpacked work = unpack(all.submissions.at(0), scratch.path());
    return join(choose_solutions(work, course(), labs, {}, {{"sums", lines}}), " | ",
                [](const Choice& choice) {
                  if (choice.kind != Choice::Kind::found) return choice.note;
                  return choice.file + (choice.note.empty() ? "" : " (" + choice.note + ")");
                });
  }
};

TEST_F(WholePrograms, ARepositoryIsSearched) {
  const Files repository = {{"ada/.git/x.cu", program_with("a")},
                            {"ada/venv/lib/y.cu", program_with("b")},
                            {"ada/hw3/serial.cu", "int main() {}"},
                            {"ada/hw4/streams.cu", program_with("c")},
                            {"ada/report.pdf", "%PDF"}};
  EXPECT_EQ(chosen(repository), "hw4/streams.cu");
  EXPECT_EQ(chosen(repository, {"sums"}, {.everyones = "hw3"}), "hw3/serial.cu");
  EXPECT_EQ(chosen(repository, {"sums"}, {.everyones = "hw5"}), "hw4/streams.cu");
  EXPECT_EQ(chosen(repository, {"sums"}, {.own = "hw4", .everyones = "hw3"}), "hw4/streams.cu");
  EXPECT_EQ(chosen({{"ada/report.pdf", "%PDF"}}), "handed in no CUDA source");
  EXPECT_HAS(chosen({{"ada/a.cu", program_with("a")}, {"ada/b.cu", program_with("b")}}),
             "more than one program could be the solution: a.cu, b.cu; say which");
}

TEST_F(WholePrograms, ADamagedArchiveOfDataIsPassedOver) {
  const auto damaged_zip_of = [&](const std::string& name) {
    ZipWriter zip(dir.path() / "data.zip");
    zip.add(name, std::string(1000, 'x'));
    zip.finish();
    std::string bytes = read_file(dir.path() / "data.zip");
    return bytes.replace(bytes.find("PK\x07\x08") - 8, 8, "spoiled!");
  };
  const std::string add = program_with("");
  EXPECT_EQ(chosen({{"ada/a.cu", add}, {"ada/data/x.zip", damaged_zip_of("mesh.dat")}}), "a.cu");
  EXPECT_HAS(chosen({{"ada/a.cu", add}, {"ada/new/x.zip", damaged_zip_of("a.cu")}}), "refused");
}

TEST_F(WholePrograms, ANewerUploadCounts) {
  EXPECT_EQ(chosen({{"exampleada_10001_900001_add.cu", program_with("old")},
                    {"exampleada_10001_900002_add-1.cu", program_with("new")}}),
            "add-1.cu (graded add-1.cu; a newer upload replaced add.cu)");
  EXPECT_EQ(chosen({{"exampleada_10001_900002_add-2.cu", program_with("new")}}), "add-2.cu");
}

TEST_F(WholePrograms, EachLabGetsItsOwnWork) {
  const std::string driven = "// overlab: second\nvoid run(const Job& job) {}\n";
  EXPECT_EQ(
      chosen({{"ada/solution.cu", driven}, {"ada/add.cu", program_with("")}}, {"second", "sums"}),
      "solution.cu | add.cu");
  EXPECT_EQ(chosen({{"ada/solution.cu", driven}}, {"second", "sums"}),
            "solution.cu | handed in nothing for this lab");
  EXPECT_EQ(chosen({{"ada/solution.cu", program_with("")}}, {"second", "sums"}),
            "handed in nothing for this lab | solution.cu");
  EXPECT_EQ(chosen({{"ada/a.cu", program_with("overlab: scales")}, {"ada/b.cu", program_with("")}},
                   {"sums", "scales"}),
            "b.cu | a.cu");
  EXPECT_EQ(chosen({{"ada/a.cu", program_with("")}}, {"sums", "scales"}),
            "nothing says which lab is meant by a.cu | nothing says which lab is meant by a.cu");
}

}  // namespace
}  // namespace overlab::test
