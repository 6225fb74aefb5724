// Which of a gradebook's cells an upload may change.

#include <gtest/gtest.h>

#include <random>

#include "app/staff/sheet/gradebook.h"
#include "base/text.h"

namespace overlab::sheet {
namespace {

class Uploads : public testing::Test {
 protected:
  /// The last line of the upload, for a sheet with one student whose id is 7.
  std::string last_line(const std::string& sheet, std::optional<double> share,
                        bool replace = false) {
    write_file(dir_.path() / "sheet.csv", sheet);
    const Roster roster = read_roster(dir_.path() / "sheet.csv");
    const Gradebook book(roster, {.titles = {"Week 1", "Renamed"}});
    WrittenRecord record = WrittenRecord::load(dir_.path() / "record");
    Gradebook::Shares shares;
    if (share) shares["7"] = *share;
    const Upload upload = book.filled(shares, record.column(book.title()), replace);
    record.save(dir_.path() / "record");
    listed_ = !upload.news.empty();
    return split(trim(upload.csv), '\n').back();
  }

  /// What goes up for a Canvas export with these rows for the student: a cell, or "no row".
  std::string cell(const Cells& exported, std::optional<double> share, bool replace = false) {
    std::string sheet = "Student;ID;Section;" + header_ + "\nPoints Possible;;;100.00\n";
    for (const std::string& text : exported) sheet += "Ada;7;A;" + text + '\n';
    const std::string line = last_line(sheet, share, replace);
    return line.starts_with("Ada") ? line.substr(line.rfind(';') + 1) : "no row";
  }

  TempDir dir_;
  std::string header_ = "Week 1 (71)";
  bool listed_ = false;
};

TEST_F(Uploads, APersonsEntryStaysAndIsListed) {
  for (const char* entry : {"55.00", "0.00", "B+", "80%", "N/A", "-5"}) {
    EXPECT_EQ(cell({entry}, 0.8), entry);
    EXPECT_TRUE(listed_);
    EXPECT_EQ(cell({entry}, std::nullopt, true), entry);
  }
  EXPECT_EQ(cell({"80.00"}, 0.8), "80.00");
  EXPECT_FALSE(listed_);
  EXPECT_EQ(cell({"80.00"}, 0.9), "80.00") << "agreeing with a person does not make it overlab's";
  EXPECT_EQ(cell({"80.00"}, 0.9, true), "90");
  EXPECT_TRUE(listed_);
}

TEST_F(Uploads, OurGradeIsKnownHoweverItIsSpelled) {
  for (const char* spelling : {"80", "80.00", "80,00", "80.00000", "Needs Grading(80.00)"}) {
    EXPECT_EQ(cell({""}, 0.8), "80");
    EXPECT_EQ(cell({spelling}, 0.9), "90") << spelling;
  }
  EXPECT_EQ(cell({""}, 2.0 / 3), "66.67");
  EXPECT_EQ(cell({"67.00"}, 0.9), "67.00");
  EXPECT_EQ(cell({"66.67"}, 0.9), "90");
}

TEST_F(Uploads, MoodleMayRoundOurGrade) {
  const auto sheet = [](const std::string& grade, const std::string& maximum) {
    return "Identifier,Grade,Maximum Grade\nParticipant 7," + grade + ',' + maximum + '\n';
  };
  EXPECT_EQ(last_line(sheet("", "20"), 2.0 / 3), "Participant 7,13.33,20");
  EXPECT_EQ(last_line(sheet("13", "20"), 2.0 / 3), "Participant 7,13.33,20");
  EXPECT_EQ(last_line(sheet("13.00", "20.00"), 1), "Participant 7,13.00,20.00");
  EXPECT_EQ(last_line(sheet("13.3", "20.0"), 1), "Participant 7,20,20.0");
}

TEST_F(Uploads, AnyRunsFileMayBeTheOneUploaded) {
  for (const double share : {0.4, 0.6, 0.8}) cell({""}, share);
  EXPECT_EQ(cell({"40.00"}, 1), "100");
  EXPECT_EQ(cell({"100.00"}, 1), "100");
  EXPECT_EQ(cell({"40.00"}, 1), "40.00") << "only a person can have put the older grade back";
}

TEST_F(Uploads, AGradeThatTurnsUnjudgedIsNeverUndone) {
  EXPECT_EQ(cell({""}, std::nullopt), "");
  cell({""}, 0.4);
  EXPECT_EQ(cell({""}, std::nullopt), "no row");
  EXPECT_EQ(cell({"40.00"}, std::nullopt), "40.00");
  cell({"40.00"}, 0.8);
  EXPECT_EQ(cell({"40.00"}, std::nullopt), "no row");
}

TEST_F(Uploads, EveryRowOfAStudentCounts) {
  EXPECT_EQ(cell({"", "EX"}, 1), "EX");
  EXPECT_EQ(cell({"50", "ex", ""}, 1, true), "ex");
  EXPECT_EQ(cell({"", "50"}, 1), "50");
  EXPECT_EQ(cell({"50.00", "50"}, 1), "50.00");
  EXPECT_EQ(cell({"50", "60"}, 1), "no row");
}

TEST_F(Uploads, TheRecordFollowsItsColumn) {
  header_ = "Quiz (70)";
  cell({"5"}, 0.4);  // uploading this creates the assignment
  header_ = "Week 1 (71)";
  EXPECT_EQ(cell({"40.00"}, 0.5), "50");
  header_ = "Renamed (71)";
  EXPECT_EQ(cell({"50.00"}, 0.6), "60");
  header_ = "Renamed (72)";
  EXPECT_EQ(cell({"60.00"}, 0.7), "60.00");
  write_file(dir_.path() / "record", "{\"Renamed (72)\": ");
  EXPECT_EQ(cell({"60.00"}, 0.7), "60.00");
}

// overlab's grades are even here and a person's odd, so that the test can tell whose a cell is.
TEST_F(Uploads, NoSequenceLosesAGrade) {
  std::mt19937 random(1);
  for (int term = 0; term < 30; ++term) {
    fs::remove(dir_.path() / "record");
    std::string gradebook;
    std::string exported;
    for (int step = 0; step < 12; ++step) {
      const bool by_hand = random() % 8 == 0;
      if (by_hand) gradebook = std::to_string(2 * (random() % 50) + 1);
      if (by_hand || random() % 2 == 0) exported = gradebook;
      const int grade = 20 * static_cast<int>(random() % 7);
      const bool judged = grade <= 100;
      const std::string sent =
          cell({exported}, judged ? std::optional(grade / 100.0) : std::nullopt);
      const std::string after = sent == "no row" ? gradebook : sent;
      const bool is_a_persons = !gradebook.empty() && std::stoi(gradebook) % 2 == 1;
      ASSERT_EQ(after, judged && !is_a_persons ? std::to_string(grade) : gradebook);
      if (random() % 2 == 0) gradebook = after;
    }
  }
}

}  // namespace
}  // namespace overlab::sheet
