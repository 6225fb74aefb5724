// `overlab grade` with sheets and file names that are not UTF-8.

#include <gtest/gtest.h>

#include "app/staff/shell.h"
#include "support/text.h"

namespace overlab {
namespace {

class OtherEncodings : public test::Shell {
 protected:
  std::string grade_with(const std::string& roster, const std::string& options = "",
                         int status = 0) const {
    put("roster.csv", roster);
    return run("overlab grade class --lab 1 --roster roster.csv --out out --backend sim " +
                   options + (sandbox::isolation_problem().empty() ? "" : " --no-sandbox"),
               status);
  }
  std::string sheet() const { return get("out/upload.csv"); }

  const std::string western_ = "Zo\xEB M\xFCller";
  // The first two characters are valid UTF-8 too, and the last ends in a backslash's byte.
  const std::string chinese_ = "\xD6\xA3\xC2\xA0\x95\\";
};

TEST_F(OtherEncodings, IdsMatchAndNamesGoBackAsTheyCame) {
  put("class/müllerzoë_101_9001_solution.cu", test::right);
  put("class/郑聽昞_102_9002_solution.cu", test::right);
  const std::string head = "Student,ID,Section,move-the-sync (7)\nPoints Possible,,,10\n";
  grade_with(head + western_ + ",101,A,\n" + chinese_ + ",102,A,\n");
  EXPECT_EQ(sheet(), head + western_ + ",101,A,10\n" + chinese_ + ",102,A,10\n");
  EXPECT_HAS(get("out/grades.csv"), "101,Zo%EB M%FCller,move-the-sync,passed,100,100,sim,,,\n");

  grade_with(head + chinese_ + ",102,A,\n", "--encoding gbk");
  EXPECT_EQ(sheet(), head + "郑聽昞,102,A,10\n");
}

TEST_F(OtherEncodings, AMoodleNumberCountsUnlessTheNameIsPlainlyAnothers) {
  put("class/Zoë Müller_7_assignsubmission_file/solution.cu", test::right);
  const std::string head = "Identifier,Full name,Grade,Maximum Grade\nParticipant 7,";
  grade_with(head + western_ + ",,10\n");
  EXPECT_EQ(sheet(), head + western_ + ",10,10\n");
  EXPECT_HAS(grade_with(head + "Ren\xE9 Sample,,10\n", "", 2), "--encoding NAME");
}

TEST_F(OtherEncodings, WhereOnlyANameCouldMatchTheEncodingMustBeNamed) {
  put("class/Zoe Muller/solution.cu", test::right);
  const std::string roster = "id,name\n1," + western_ + '\n';
  EXPECT_HAS(grade_with(roster, "", 2), "roster.csv is not UTF-8; --encoding NAME reads it");
  EXPECT_HAS(grade_with(roster, "--encoding ascii", 2), "is neither UTF-8 nor ascii");
  EXPECT_HAS(grade_with(roster, "--encoding klingon", 2), "there is no encoding 'klingon'");
  grade_with(roster, "--encoding windows-1252");
  EXPECT_EQ(sheet(), "id,name,move-the-sync\n1,Zoë Müller,100\n");
}

TEST_F(OtherEncodings, SoMustItForAGroupOrAColumn) {
  put("class/équipeun_101_9001_solution.cu", test::right);
  EXPECT_HAS(grade_with("Student,ID,Section,Group\nAda,101,A,\xC9quipe un\n", "", 2),
             "roster.csv is not UTF-8");
  EXPECT_HAS(grade_with("Student,ID,Section,\xDC\x62ung (7)\nAda,101,A,\n", "--column Übung", 2),
             "only by its title");
}

TEST_F(OtherEncodings, FoldersWithUnreadNamesStayApart) {
  put("class/\xD5\xC5\xC8\xFD/solution.cu", test::right);
  put("class/\xC0\xEE\xCB\xC4/solution.cu", test::starter);
  grade_with("id\n1\n");
  EXPECT_HAS(get("out/grades.csv"), "\n%D5%C5%C8%FD,,move-the-sync,passed,");
  EXPECT_HAS(get("out/grades.csv"), "\n%C0%EE%CB%C4,,move-the-sync,failed,");
  EXPECT_HAS(grade_with("id,name\n1,张三\n", "", 2), "its name in the download is not UTF-8");
  grade_with("id,name\n1,张三\n", "--encoding gbk");
  EXPECT_EQ(sheet(), "id,name,move-the-sync\n1,张三,100\n");
}

}  // namespace
}  // namespace overlab
