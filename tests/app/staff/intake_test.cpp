#include <archive.h>
#include <archive_entry.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "app/staff/intake/choose.h"
#include "app/staff/intake/companions.h"
#include "app/staff/intake/rules.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "support/paths.h"
#include "support/text.h"

namespace overlab::intake {
namespace {

using Files = std::vector<std::pair<std::string, std::string>>;
using Lines = std::vector<std::string>;

std::string work(const std::string& comment = "") {
  return "// " + comment + "\nvoid run(const Job& job) {}\n";
}

class Intake : public testing::Test {
 protected:
  std::string zipped(const Files& files) {
    ZipWriter zip(dir_.path() / "inner.zip");
    for (const auto& [name, bytes] : files) zip.add(name, bytes);
    zip.finish();
    return read_file(dir_.path() / "inner.zip");
  }

  /// For each student: "id name [late]: " and each lab's file, or why there is none.
  Lines chosen(const std::string& archive, const Lines& lab_names = {"1"}) {
    write_file(dir_.path() / "class.zip", archive);
    return chosen_in(dir_.path() / "class.zip", lab_names);
  }
  Lines chosen(const Files& files, const Lines& labs = {"1"}) {
    return chosen(zipped(files), labs);
  }

  Lines chosen_in(const fs::path& path, const Lines& lab_names = {"1"}) {
    std::vector<Lab> labs;
    for (const std::string& name : lab_names) labs.push_back(course_.lab(name));
    const TempDir scratch;
    const auto on_roster = [&](std::string_view id) { return std::ranges::count(roster_, id) > 0; };
    download_ = read_download(path, course_, {.scratch = scratch.path(), .on_roster = on_roster});
    Lines lines;
    for (const Submission& s : download_.submissions) {
      const TempDir own;
      Lines parts;
      for (const Choice& c : choose_solutions(unpack(s, own.path()), course_, labs, {})) {
        parts.push_back(c.kind == Choice::Kind::found ? c.file : c.note);
      }
      lines.push_back(std::string(trim(s.id + ' ' + s.name)) + (s.late ? " late: " : ": ") +
                      join(parts, " | "));
    }
    return lines;
  }

  /// What is read as the first student's answers to the capstone, and what the TA is told.
  std::string answers(const Files& files) {
    write_file(dir_.path() / "class.zip", zipped(files));
    const TempDir scratch;
    const TempDir own;
    const Download download = read_download(dir_.path() / "class.zip", course_, {scratch.path()});
    const Unpacked work = unpack(download.submissions.at(0), own.path());
    const std::vector<Lab> labs{course_.lab("pipeline")};
    const FoundAnswers found = find_answers(
        {work, course_, labs, labs[0], choose_solutions(work, course_, labs, {})[0].file});
    Lines parts = found.doubts;
    for (const auto& [id, answer] : found.answers) parts.push_back(id + '=' + answer);
    return found.contradiction.empty() ? join(parts, " ") : found.contradiction;
  }

  TempDir dir_;
  Course course_{test::source_dir()};
  Lines roster_;
  Download download_;
};

TEST_F(Intake, Canvas) {
  EXPECT_EQ(chosen(Files{{"example_ada_2_10001_900001_solution-1.cu", work()},
                         {"样本_late_10002_900002_1_2_Solution.CU", work()},
                         {"LATE_anon_aB3xY_900003_solution.cu.txt", work()},
                         {"madeupcy_10004_900004_w.tar-1.gz", zipped({{"w/solution.cu", work()}})},
                         {"fictiondi_10005_link.html", ""},
                         {"__MACOSX/._fictiondi_10005_link.html", ""}}),
            (Lines{"10001 example_ada_2: solution-1.cu", "10002 样本 late: 1_2_Solution.CU",
                   "10004 madeupcy: w.tar-1.gz/w/solution.cu",
                   "10005 fictiondi: handed in no CUDA source", "aB3xY late: solution.cu.txt"}));
  EXPECT_EQ(download_.submissions[1].feedback_prefix, "样本_late_10002_900002_");
  EXPECT_EQ(download_.strays.at(0).path, "__MACOSX");
}

TEST_F(Intake, MoodleAndBlackboard) {
  EXPECT_EQ(chosen(Files{{"Week 1/Ada Example_7_assignsubmission_file_/solution.cu", work()},
                         {"Week 1/Ada Example_7_assignsubmission_onlinetext_/onlinetext.html", ""},
                         {"Week 1/Participant_8_assignsubmission_file_my_lab.cu", work()}}),
            (Lines{"7 Ada Example: solution.cu", "8: my_lab.cu"}));
  EXPECT_EQ(download_.submissions[0].feedback_prefix, "Ada Example_7_assignsubmission_file_/");
  EXPECT_EQ(
      chosen(Files{{"Lab_1_a_ex_attempt_2030-01-02-10-00-00_old.cu", work("old")},
                   {"Lab_1_a_ex_attempt_2030-01-03-09-00-00_new.cu", work()},
                   {"Lab_1_a_ex_attempt_2030-01-03-09-00-00.txt", "Name: Ada Example (a_ex)\r\n"},
                   {"Lab_1_b_sa_attempt_2030-01-01-09-00-00_b.cu", work()}}),
      (Lines{"a_ex Ada Example: new.cu", "b_sa: b.cu"}));
}

TEST_F(Intake, GradescopeGroupsAndResubmissions) {
  const std::string metadata = R"(---
submission_1:
  :submitters:
  - :name: Ada Example
    :sid: '001'
  - :name: Bo Sample
    :email: bo@example.org
  :results:
    output: |
      :created_at: 2020-01-01 10:00:00 Z

      text
  :history:
  - :created_at: 2020-01-01 10:00:00 Z
  :created_at: 2030-01-02 10:00:00.000000000 -08:00
submission_2:
  :submitters:
  - :name: Ada Example
    :sid: '001'
  :created_at: 2030-01-02 12:00:00.000000000 Z
)";
  EXPECT_EQ(chosen(Files{{"export/submission_metadata.yml", metadata},
                         {"export/submission_1/later.cu", work()},
                         {"export/submission_2/earlier.cu", work()},
                         {"export/submission_3/x.cu", work()}}),
            (Lines{"001 Ada Example: later.cu", "bo@example.org Bo Sample: later.cu",
                   "submission_3: x.cu"}));
}

TEST_F(Intake, GradescopeAliasesAndSharedIds) {
  const std::string metadata = R"(---
submission_1:
  :history:
  - :submitters: &1
    - {":name": Ada, ":sid": 0, ":email": ada@example.org}
  :submitters: *1
submission_2:
  :submitters: [{":name": Bo, ":sid": 0, ":email": bo@example.org}]
  :created_at: 2030-01-02 10:00:00 Z
submission_3:
  :submitters: [{":name": Bo, ":sid": 0, ":email": bo@example.org}]
  :created_at: 2030-01-01 10:00:00 Z
)";
  EXPECT_EQ(chosen(Files{{"submission_metadata.yml", metadata},
                         {"submission_1/a.cu", work()},
                         {"submission_2/new.cu", work()},
                         {"submission_3/old.cu", work("old")}}),
            (Lines{"ada@example.org Ada: a.cu", "bo@example.org Bo: new.cu"}));
}

TEST_F(Intake, PlainFoldersFilesAndOneStudentsPack) {
  const fs::path folder = dir_.path() / "class";
  write_file(folder / "ada/solution.cu", work());
  write_file(folder / "ada/.git/old.cu", work("old"));
  for (const char* name :
       {"rubrics/a.yaml", "results/bo/a/result.json", "results/bo/a/solution.cu"})
    write_file(folder / "graded-before" / name, work());
  EXPECT_EQ(chosen_in(folder), Lines{"ada: solution.cu"});
  for (const char* name : {"bo_2030_01_lab.cu", "cy_2030_01_lab.cu", "notes.pdf"})
    write_file(folder / name, work());
  fs::create_symlink("ada/solution.cu", folder / "eve.cu");
  EXPECT_EQ(chosen_in(folder),
            (Lines{"ada: solution.cu", "bo_2030_01_lab: bo_2030_01_lab.cu",
                   "cy_2030_01_lab: cy_2030_01_lab.cu",
                   "eve: refused: eve.cu is a link, and links are not followed"}));
  EXPECT_EQ(download_.strays.at(0).path, "graded-before/");
  EXPECT_EQ(download_.strays.at(1).path, "notes.pdf");
  EXPECT_EQ(chosen(Files{{"overlab-pack.json", "{}"}, {"01-move-the-sync/solution.cu", work()}}),
            Lines{"class: 01-move-the-sync/solution.cu"});
}

TEST_F(Intake, ChoosesAFileOnlyWhenItIsClear) {
  const std::string starter = read_file(course_.lab("1").starter());
  EXPECT_EQ(chosen(Files{{"a/solution.cu", work()},
                         {"a/solution (1).cu", work("other")},
                         {"b/solution.cu", work()},
                         {"b/solution (1).cu", work()},
                         {"b/util.cu", "int f();"},
                         {"c/solution.cu", starter},
                         {"c/mine.cu", work()},
                         {"d/labs/01-move-the-sync/solution.cu", starter},
                         {"d/reference/01-move-the-sync/solution.cu", work()},
                         {"e/02-pinned-memory/solution.cu", work()}}),
            (Lines{"a: more than one file could be the solution: solution (1).cu, solution.cu",
                   "b: solution (1).cu", "c: mine.cu", "d: labs/01-move-the-sync/solution.cu",
                   "e: handed in nothing for this lab"}));
  EXPECT_EQ(chosen(Files{{"a/one.cu", work("overlab: move-the-sync")},
                         {"a/a_pinned_memory.cu", work("overlab: move-the-sync ")},
                         {"b/01-move-the-sync/solution.cu", work()},
                         {"c/01-move-the-sync/solution.cu", work()},
                         {"c/two.cu", work("2")}},
                   {"1", "2"}),
            (Lines{"a: one.cu | a_pinned_memory.cu",
                   "b: 01-move-the-sync/solution.cu | handed in nothing for this lab",
                   "c: 01-move-the-sync/solution.cu | nothing says whether this lab's solution is "
                   "among: two.cu"}));
}

TEST_F(Intake, NumbersInAFilesOwnNameAreNotCanvasIds) {
  EXPECT_EQ(chosen(Files{{"ada_45678_1234567_20301234_lab.cu", work()}}),
            Lines{"45678 ada: 20301234_lab.cu"});
  EXPECT_EQ(
      chosen(Files{{"ada_2030_45678_1234567_a.cu", work()}, {"bo_45679_1234568_b.cu", work()}}),
      (Lines{"45678 ada_2030: a.cu", "45679 bo: b.cu"}));
  EXPECT_EQ(chosen(Files{{"ada.cu", work()}, {"cy_lab_1_2_final.cu", work()}}),
            (Lines{"ada: ada.cu", "cy_lab_1_2_final: cy_lab_1_2_final.cu"}));
}

TEST_F(Intake, BlackboardUsersWithNoReceipt) {
  Files files{{"Lab_s_1_attempt_2030-01-02-10-00-00_a.cu", work()},
              {"Lab_s_2_attempt_2030-01-02-10-00-00.zip", zipped({{"b.cu", work()}})}};
  const std::string second = "s_2: Lab_s_2_attempt_2030-01-02-10-00-00.zip/b.cu";
  roster_ = {"1", "2", "s_1", "s_2"};
  EXPECT_EQ(chosen(files), (Lines{"s_1: a.cu", second}));
  roster_ = {};
  files.emplace_back("Lab_s_1_attempt_2030-01-02-10-00-00.txt", "Name: Ada (s_1)");
  EXPECT_EQ(chosen(files), (Lines{"s_1 Ada: a.cu", second}));
}

TEST_F(Intake, AClassIsNeverTakenForOneStudent) {
  EXPECT_EQ(chosen(Files{
                {"01-move-the-sync/solution.cu", work()}, {"ada/a.cu", work()}, {"bo.cu", work()}}),
            (Lines{"01-move-the-sync: solution.cu", "ada: a.cu", "bo: bo.cu"}));
  EXPECT_EQ(chosen(Files{{"w/01-move-the-sync/ada.cu", work()},
                         {"w/01-move-the-sync/bo/x.cu", work()},
                         {"w/pinned-memory/ada.cu", work()}},
                   {"1", "2"}),
            (Lines{"ada: 01-move-the-sync/ada.cu | pinned-memory/ada.cu",
                   "bo: 01-move-the-sync/x.cu | handed in nothing for this lab"}));
  EXPECT_EQ(chosen(Files{{"A/ada_101_9001_a.cu", work()},
                         {"A/bo_102_9002_b.cu", work()},
                         {"B/cy_103_9003_c.cu", work()},
                         {"di.cu", work()}}),
            (Lines{"101 ada: a.cu", "102 bo: b.cu", "103 cy: c.cu", "di: di.cu"}));
  EXPECT_EQ(chosen(Files{{"x/y/ada/a.cu", work()}, {"x/y/bo/b.cu", work()}}),
            (Lines{"ada: a.cu", "bo: b.cu"}));
  EXPECT_EQ(chosen(Files{{"solution-101.cu", work()}, {"solution-102.cu", work()}}).size(), 2U);
  const std::string inner = zipped({{"ada_101_9001_a.cu", work()}, {"bo_102_9002_a.cu", work()}});
  EXPECT_TRUE(chosen(Files{{"all.zip", inner}})
                  .at(0)
                  .starts_with("all: this holds several students' work"));
}

TEST_F(Intake, APartOfAClassIsKnownByItsNameOrByTheRoster) {
  EXPECT_EQ(
      chosen(Files{
          {"submissions/ada/a.cu", work()}, {"submissions/bo/b.cu", work()}, {"cy/c.cu", work()}}),
      (Lines{"ada: submissions/a.cu", "bo: submissions/b.cu", "cy: c.cu"}));
  EXPECT_EQ(chosen(Files{{"A/Ada_7_assignsubmission_file/a.cu", work()},
                         {"A/Bo_8_assignsubmission_file/b.cu", work()},
                         {"A/eve.cu", work()},
                         {"B/Cy_9_assignsubmission_file/c.cu", work()}}),
            (Lines{"7 Ada: a.cu", "8 Bo: b.cu", "9 Cy: c.cu", "eve: eve.cu"}));
  roster_ = {"ada", "bo", "cy"};
  EXPECT_EQ(chosen(Files{{"mon/ada/a.cu", work()}, {"mon/bo/b.cu", work()}, {"tue/cy.cu", work()}}),
            (Lines{"ada: mon/a.cu", "bo: mon/b.cu", "cy: tue/cy.cu"}));
  EXPECT_EQ(chosen(Files{{"move-the-sync/ada.cu", work()},
                         {"move-the-sync/solution.cu", work()},
                         {"pinned-memory/ada.cu", work()}},
                   {"1", "2"}),
            Lines{"ada: move-the-sync/ada.cu | pinned-memory/ada.cu"});
  EXPECT_EQ(download_.strays.at(0).path, "move-the-sync/solution.cu");
  EXPECT_EQ(
      chosen(Files{{"ada_move-the-sync.cu", work()}, {"ada-pinned-memory.cu", work()}}, {"1", "2"}),
      Lines{"ada: ada_move-the-sync.cu | ada-pinned-memory.cu"});
}

TEST_F(Intake, MoodlesNumbersDifferFromLabToLab) {
  roster_ = {"17"};
  EXPECT_EQ(chosen(Files{{"move-the-sync/Ada_7_assignsubmission_file/a.cu", work()},
                         {"move-the-sync/Bo_8_assignsubmission_file/a.cu", work()},
                         {"move-the-sync/Bo_9_assignsubmission_file/a.cu", work()},
                         {"pinned-memory/Ada_17_assignsubmission_file/b.cu", work()}},
                   {"1", "2"}),
            (Lines{"17 Ada: move-the-sync/a.cu | pinned-memory/b.cu",
                   "8 Bo: move-the-sync/a.cu | handed in nothing for this lab",
                   "9 Bo: move-the-sync/a.cu | handed in nothing for this lab"}));
}

TEST_F(Intake, MoodlesNumbersRepeatFromSectionToSection) {
  EXPECT_EQ(chosen(Files{{"A/Ada_7_assignsubmission_file/a.cu", work()},
                         {"A/Bo_8_assignsubmission_file/b.cu", work()},
                         {"B/Cy_7_assignsubmission_file/c.cu", work()},
                         {"B/Default group_assignsubmission_file/d.cu", work()}}),
            (Lines{"7 Ada Ada: a.cu", "7 Cy Cy: c.cu", "8 Bo: b.cu",
                   "Default group Default group: d.cu"}));
  EXPECT_EQ(chosen(Files{{"A/Participant_7_assignsubmission_file/a.cu", work()},
                         {"A/Participant_8_assignsubmission_file/b.cu", work()},
                         {"B/Participant_7_assignsubmission_file/c.cu", work()}}),
            (Lines{"7 A: a.cu", "7 B: c.cu", "8: b.cu"}));
}

TEST_F(Intake, OfCanvasUploadsTheNewerCounts) {
  EXPECT_EQ(chosen(Files{{"a_101_999_solution.cu", work("old")},
                         {"a_101_1000_solution-1.cu", work()},
                         {"b_102_9001_solution.cu", work()},
                         {"b_102_9002_solution-1.cu", work("undone")},
                         {"b_102_9003_solution-2.cu", work()},
                         {"c_103_9004_w.zip", zipped({{"solution.cu", work("old")}})},
                         {"c_103_9005_w-1.zip", zipped({{"solution.cu", work()}})},
                         {"d_104_9006_solution.cu", work("old")},
                         {"d_LATE_104_9007_fixed.cu", work()}}),
            (Lines{"101 a: solution-1.cu", "102 b: solution-2.cu", "103 c: w-1.zip/solution.cu",
                   "104 d late: fixed.cu"}));
  const std::string first = "overlab: move-the-sync";
  EXPECT_EQ(
      chosen(Files{{"a_101_9001_solution.cu", work(first + " old")},
                   {"a_101_9002_solution-1.cu", work("overlab: pinned-memory")},
                   {"a_101_9003_solution-2.cu", work(first)},
                   {"b_102_9004_solution.cu", work(first)},
                   {"b_102_9005_solution-1.cu", work(first + " copied for lab 2")}},
             {"1", "2"}),
      (Lines{"101 a: solution-2.cu | solution-1.cu",
             "102 b: more than one file could be the solution: solution-1.cu, solution.cu | "
             "nothing says whether this lab's solution is among: solution-1.cu, solution.cu"}));
}

TEST_F(Intake, AResubmittedHeaderIsTheOneIncluded) {
  write_file(dir_.path() / "class/a_101_9001_mine.h", "old");
  write_file(dir_.path() / "class/a_101_9002_mine-1.h", "new");
  const TempDir scratch;
  const Download download = read_download(dir_.path() / "class", course_, {});
  EXPECT_EQ(read_file(unpack(download.submissions.at(0), scratch.path()).root / "mine.h"), "new");
}

std::string notebook(const Lines& cells) {
  json::Writer out;
  out.begin_object().key("cells").begin_array();
  for (const std::string& cell : cells)
    out.begin_object().field("cell_type", "code").field("source", cell).end_object();
  return out.end_array().end_object().str();
}

TEST_F(Intake, ANotebookHoldsWhatItsCellsWrite) {
  const std::string write = "%%writefile solution.cu\n";
  EXPECT_EQ(chosen(Files{{"a.ipynb", notebook({write + work("draft"), "!ls", write + work()})},
                         {"b/n.ipynb", notebook({write + work("draft")})},
                         {"b/solution.cu", work()},
                         {"c.ipynb", notebook({"code = 'cudaMalloc'"})},
                         {"d.ipynb", "{"},
                         {"e.ipynb", notebook({"plot()"})}}),
            (Lines{"a: a.ipynb/solution.cu", "b: solution.cu",
                   "c: c.ipynb may be the work, but no cell starts with `%%writefile solution.cu`",
                   "d: d.ipynb may be the work, but it is damaged, or not a notebook",
                   "e: handed in no CUDA source"}));
}

TEST_F(Intake, AnswersAreReadWhereThatIsClearAndOtherwiseNamed) {
  const auto beside = [&](Files files) {
    files.emplace_back("solution.cu", work());
    return answers({{"a.zip", zipped(files)}});
  };
  for (const char* name :
       {"answer.yaml", "anwsers.yml", "Ada Answers.txt", "answers.md", "q.yaml", "x/answers.yaml"})
    EXPECT_EQ(beside({{name, "limit: c"}}), "limit=c") << name;
  const std::string blank = blank_answers(course_.lab("pipeline").rubric);
  EXPECT_EQ(beside({{"answers.yaml", blank}}), "");
  EXPECT_EQ(beside({{"answers.yaml", blank}, {"my-answers.yaml", "limit: c"}}), "limit=c");
  EXPECT_EQ(beside({{"reference/19-pipeline/answers.yaml", "limit: c"}}), "");
  EXPECT_EQ(beside({{"answers.pdf", ""}}),
            "a.zip/answers.pdf may hold answers, but is not a text file");
  EXPECT_HAS(beside({{"answers.txt", "19\nc\n"}}), "answers.txt has no line such as");
  for (const std::size_t size : {300 << 10, 3 << 20})
    EXPECT_HAS(beside({{"answers.yaml", std::string(size, 'a')}}), "larger than 256 KiB");
  EXPECT_HAS(beside({{"answers.yaml", "limit: a"}, {"answers (1).yaml", "limit: c"}}),
             "answer 'limit' differently");
  EXPECT_EQ(answers({{"a_101_9001_solution.cu", work()},
                     {"a_101_9002_answers.yaml", "limit: a"},
                     {"a_101_9003_answers-1.yaml", "limit: c"}}),
            "limit=c");
}

TEST_F(Intake, GradescopesResultsMayBeLargeButNotTheRest) {
  const std::string record =
      "submission_1:\n  :submitters:\n  - :name: !binary QWRh\n    :sid: 1\n";
  std::string lines;
  while (lines.size() < 3 << 20) lines += "  - some of the output of an attempt\n";
  const auto with = [&](const std::string& rest) {
    return chosen(Files{{"submission_metadata.yml", record + rest}, {"submission_1/a.cu", work()}});
  };
  EXPECT_EQ(with("  :history:\n" + lines), Lines{"1 Ada: a.cu"});
  EXPECT_THROW(with("  :other:\n" + lines), InputError);
  EXPECT_THROW(with("  :other: &a [*a]\n"), InputError);
}

TEST_F(Intake, NoStudentsFolderVanishes) {
  const Lines lines = chosen(Files{{"ada/a.cu", work()},
                                   {"bo/run_1024_256_a.cu", work()},
                                   {"bo/test_2048_512_b.cu", work()},
                                   {"cy/rubrics/a.yaml", ""},
                                   {"cy/results/me/a/result.json", ""},
                                   {"cy/c.cu", work()},
                                   {"graded/rubrics/a.yaml", ""},
                                   {"graded/results/ada/a/result.json", ""},
                                   {"graded/results/ada/a/a.cu", work()}});
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_TRUE(lines[1].starts_with("bo: ")) << lines[1];
  EXPECT_EQ(lines[2], "cy: c.cu");
  EXPECT_EQ(download_.strays.at(0).note, "earlier results");
}

TEST_F(Intake, OneStudentIsNotTakenForAClass) {
  EXPECT_EQ(chosen(Files{{"class/ada/solution.cu", work()}}), Lines{"ada: solution.cu"});
  EXPECT_EQ(
      chosen(Files{
          {"ada/run_100_200_a.cu", work()}, {"ada/run_300_400_a.cu", work()}, {"bo/b.cu", work()}}),
      (Lines{"ada: run_100_200_a.cu", "bo: b.cu"}));
  roster_ = {"ada"};
  EXPECT_EQ(chosen(Files{{"ada/v1/a.cu", work()}, {"ada/v2/a.cu", work("2")}}),
            Lines{"ada: more than one file could be the solution: v1/a.cu, v2/a.cu"});
}

TEST_F(Intake, EachLabMayHaveAMisnamedSolution) {
  EXPECT_EQ(chosen(Files{{"a/01-move-the-sync/solution.cu", work()},
                         {"a/01-move-the-sync/old.txt", work("old")},
                         {"a/02-pinned-memory/solution.cpp", work()}},
                   {"1", "2"}),
            Lines{"a: 01-move-the-sync/solution.cu | 02-pinned-memory/solution.cpp"});
}

TEST_F(Intake, EqualFilesWithDifferentHeadersAreTwoSolutions) {
  const std::string text = "#include \"mine.h\"\n" + work();
  EXPECT_EQ(chosen(Files{{"a/1/s.cu", text},
                         {"a/1/mine.h", "// old"},
                         {"a/2/s.cu", text},
                         {"a/2/mine.h", "// new"},
                         {"b/1/s.cu", text},
                         {"b/1/mine.h", "// new"},
                         {"b/2/s.cu", text},
                         {"b/2/mine.h", "// new"}}),
            (Lines{"a: more than one file could be the solution: 1/s.cu, 2/s.cu", "b: 1/s.cu"}));
}

std::string tar_with(const char* name, const char* link, std::int64_t size) {
  std::string bytes(1 << 20, '\0');
  std::size_t used = 0;
  archive* tar = archive_write_new();
  archive_write_set_format_pax_restricted(tar);
  archive_write_add_filter_gzip(tar);
  archive_write_open_memory(tar, bytes.data(), bytes.size(), &used);
  archive_entry* entry = archive_entry_new();
  archive_entry_set_pathname(entry, name);
  archive_entry_set_filetype(entry, link == nullptr ? AE_IFREG : AE_IFLNK);
  archive_entry_set_symlink(entry, link);
  archive_entry_set_size(entry, size);
  archive_write_header(tar, entry);
  archive_write_free(tar);
  archive_entry_free(entry);
  return bytes.substr(0, used);
}

TEST_F(Intake, ABadArchiveCostsOnlyItsOwner) {
  std::string nested = zipped({{"solution.cu", work()}});
  for (int depth = 0; depth < deepest_nesting; ++depth) nested = zipped({{"z.zip", nested}});
  Files many;
  for (std::size_t i = 0; i <= most_files; ++i) many.emplace_back(std::to_string(i), "");
  EXPECT_EQ(chosen(Files{{"a.zip", zipped({{"../x.cu", work()}})},
                         {"b/../../x.cu", work()},
                         {"c.tgz", tar_with("solution.cu", "/etc/hostname", 0)},
                         {"d.tgz", tar_with("zeros", nullptr, most_bytes + 1)},
                         {"e.zip", nested},
                         {"f.zip", zipped(many)},
                         {"g.zip", nested.substr(0, 90)},
                         {"h.cu", work()}}),
            (Lines{"a: refused: a.zip: the path ../x.cu leads out of it",
                   "b: refused: the path ../../x.cu leads out of it",
                   "c: refused: c.tgz: the link solution.cu leads out of it, to /etc/hostname",
                   "d: refused: d.tgz: it unpacks to more than 256 MiB",
                   "e: refused: e.zip: z.zip: z.zip: archives are nested more than 3 deep",
                   "f: refused: f.zip: it has more than 5000 files",
                   "g: refused: g.zip: Unrecognized archive format", "h: h.cu"}));
  const std::string whole = zipped({{"a.cu", work()}, {"b.cu", work()}});
  EXPECT_THROW(chosen(whole.substr(0, whole.find("PK\x03\x04", 4))), InputError);
}

TEST(Names, AreMadeSafe) {
  EXPECT_EQ(original_stem("a/Answers-1 (2).yaml.txt"), "answers");
  EXPECT_EQ(file_name_for("ada"), "ada");
  EXPECT_NE(file_name_for("a/b"), file_name_for("a:b"));
  EXPECT_TRUE(file_name_for("..").starts_with("_..-"));
}

}  // namespace
}  // namespace overlab::intake
