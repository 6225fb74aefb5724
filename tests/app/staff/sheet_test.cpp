#include <gtest/gtest.h>

#include "app/staff/hosted/hosted.h"
#include "app/staff/sheet/gradebook.h"
#include "app/staff/sheet/names.h"
#include "app/staff/sheet/overrides.h"
#include "base/error.h"
#include "base/json.h"

namespace overlab::sheet {
namespace {

class Sheet : public testing::Test {
 protected:
  fs::path saved(const std::string& text) {
    write_file(dir_.path() / "sheet.csv", text);
    return dir_.path() / "sheet.csv";
  }
  std::string filled(const std::string& text, const Gradebook::Shares& shares) {
    const Roster roster = read_roster(saved(text));
    WrittenGrades written;
    return Gradebook(roster, {.titles = {"Week 1"}}).filled(shares, written).csv;
  }
  std::string people(const std::string& text) {
    std::string list;
    for (const Student& s : read_roster(saved(text)).students) list += s.id + '=' + s.name + '|';
    return list;
  }
  /// The message without the file's name.
  std::string refusal(const auto& read, const std::string& text) {
    try {
      read(saved(text), "");
    } catch (const InputError& error) {
      return std::string(error.what()).substr(saved("").string().size());
    }
    return "accepted";
  }
  TempDir dir_;
};

const std::string canvas =
    "Student,ID,SIS Login ID,Section,Week 10 (70),Week 1 (71),Final Score\n"
    ",,,,,Manual Posting,\n"
    "    Points Possible,,,,50.00,20.00,(read only)\n"
    "\"Example, Ada\",101,ada,A,44,,80\n"
    "\"Sample, Bo\",102,bo,A,45,0.00,81\n"
    "=Madeup(),103,cy,B,46,EX,82\n"
    "\"Fiction, Di\",104,di,B,47,12.00,83\n";

TEST_F(Sheet, CanvasGetsBackOnlyItsIdentitiesAndOneScaledColumn) {
  EXPECT_EQ(filled(canvas, {{"101", 2.0 / 3}, {"103", 1}}),
            "Student,ID,SIS Login ID,Section,Week 1 (71)\n"
            "Points Possible,,,,20.00\n"
            "\"Example, Ada\",101,ada,A,13.33\n"
            "\"Sample, Bo\",102,bo,A,0.00\n"
            "'=Madeup(),103,cy,B,EX\n"
            "\"Fiction, Di\",104,di,B,12.00\n");
  EXPECT_EQ(
      filled("Student;ID;Section;Week 1 (7)\nPunkte möglich;;;10,00\nAda;1;A;\n", {{"1", .75}}),
      "Student;ID;Section;Week 1 (7)\nPoints Possible;;;10,00\nAda;1;A;7,5\n");
}

TEST_F(Sheet, AColumnThatIsNotThereIsNeverGuessed) {
  const Roster roster = read_roster(saved(canvas));
  const Gradebook book(roster, {.titles = {"Week 2"}});
  EXPECT_EQ(book.title(), "Week 2");
  EXPECT_NE(book.warnings().at(0).find("creates a new assignment"), std::string::npos);
  EXPECT_THROW(Gradebook(roster, {.titles = {"Week 2"}, .must_exist = true}), InputError);
  EXPECT_THROW(filled("Student,ID,Section,Week 1 (7),Week 1 (8)\nAda,1,A,,\n", {}), InputError);
}

TEST_F(Sheet, MoodleIsFilledInAnyLanguage) {
  const std::string english = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n";
  EXPECT_EQ(filled(english + "Participant 7,Ada Example,,9.999,-\n", {{"7", 1}}),
            english + "Participant 7,Ada Example,9.99,9.999,-\n");
  const std::string german =
      "ID,Vollständiger Name,E-Mail-Adresse,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n";
  EXPECT_EQ(
      filled(german + "Teilnehmer/in7,Ada Example,ada@example.org,,\"10,00\",-\n", {{"7", .45}}),
      german + "Teilnehmer/in7,Ada Example,ada@example.org,\"4,5\",\"10,00\",-\n");
}

TEST_F(Sheet, MoodlesCommentsAreNotSentBack) {
  const std::string english = "Identifier,Full name,Grade,Maximum Grade";
  EXPECT_EQ(filled(english + ",Feedback comments\nParticipant 7,=Ada(),,10,- good\n", {{"7", 1}}),
            english + "\nParticipant 7,'=Ada(),10,10\n");
  const std::string german = "ID,Name,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)";
  EXPECT_EQ(filled(german + ",Feedback als Kommentar\nTeilnehmer/in7,Ada,,10,-,gut\n", {{"7", 1}}),
            german + "\nTeilnehmer/in7,Ada,10,10,-\n");
}

TEST_F(Sheet, RostersReadTheSameHoweverTheyWereSaved) {
  std::string utf16 = "\xFF\xFE";
  for (char c : std::string("id\tname\r\na1\tZo\xEB Example\r\n")) utf16 += {c, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "id,name\na1,Zoë Example", "\xEF\xBB\xBFID;Name\r\n\r\na1 ; \"Zoë Example\";;\r\n;;\r\n",
           "sep=;\nStudent\nid;name\na1;Zoë Example\nid;name\na1;Zoë Example\n", utf16,
           "Last Name,First Name,Username\nExample,Zoë,=\"a1\"\n"}) {
    EXPECT_EQ(people(text), "a1=Zoë Example|") << text;
  }
  const Roster roster = read_roster(saved("id,name,email\n007,\"Example, Zoë\",Zoe@example.org\n"));
  for (const char* key : {"7", "7.0", "７", "zoe", "ZOE@example.org"})
    EXPECT_EQ(roster.with_key(key).size(), 1U) << key;
  for (const char* name : {"examplezoe", "Zoe\u0308 Example"})
    EXPECT_EQ(roster.with_name(name).size(), 1U) << name;
  EXPECT_TRUE(roster.with_name("Zoe").empty());
}

TEST_F(Sheet, AFaultyRosterNamesItsLine) {
  EXPECT_EQ(refusal(read_roster, "id,name\n1,Ada\n\n1,Bo\n"),
            ":4: Bo has the id 1, as Ada does on line 2");
  EXPECT_EQ(refusal(read_roster, "id,name\n1,\"Ada\n2,Bo\n"),
            ":2: this quote never closes; is the file cut off?");
  EXPECT_EQ(refusal(read_roster, "id,name\n1.2E+11,Ada\n"),
            ":2: a spreadsheet has rounded the id 1.2E+11; download the sheet again");
  EXPECT_TRUE(
      refusal(read_roster, "name,id\nExample, Ada,1\n").starts_with(":2: this row has 3 cells"));
  EXPECT_TRUE(refusal(read_roster, "1,Ada\n").starts_with(" is not a roster"));
}

TEST_F(Sheet, OverridesKeepAReasonsCommasButRefuseASplitNumber) {
  const std::string header(overrides_header);
  const auto rows =
      read_overrides(saved(header + "# later\nada,1,Score,80,fair, on balance\nbo,1,writeup,,\n"));
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].set + '|' + rows[0].reason, "score|fair, on balance");
  EXPECT_TRUE(refusal(read_overrides, header + "ada,1,writeup,7,5,good\n")
                  .starts_with(":2: is the value 7,5?"));
}

TEST_F(Sheet, ASpreadsheetsErrorIsNotTakenForAComment) {
  EXPECT_EQ(refusal(read_overrides, std::string(overrides_header) + "#N/A,1,writeup,7,good\n"),
            ":2: a spreadsheet has put #N/A for the student");
}

TEST_F(Sheet, AMaximumInWideDigitsGoesBackInPlainOnes) {
  EXPECT_EQ(
      filled("Student,ID,Section,Week 1 (7)\nPoints Possible,,,２０\nAda,1,A,\n", {{"1", 0.5}}),
      "Student,ID,Section,Week 1 (7)\nPoints Possible,,,20\nAda,1,A,10\n");
}

TEST_F(Sheet, AMaximumIsReadWithItsThousandsOrFromBlackboardsTitle) {
  const auto with = [&](const std::string& maximum) {
    return filled("Student;ID;Section;Week 1 (7)\nPoints Possible;;;" + maximum + "\nAda;1;A;\n",
                  {{"1", 0.1234}});
  };
  EXPECT_TRUE(with("1,000.00").ends_with(";1000.00\nAda;1;A;123.4\n"));
  EXPECT_TRUE(with("1.000,00").ends_with(";1000,00\nAda;1;A;123,4\n"));
  EXPECT_THROW(with("1,000"), InputError);
  const std::string header = "Username,Week 1 [Total Pts: 12.5 Score] |4711\n";
  EXPECT_EQ(filled(header + "ada,Needs Grading\n", {{"ada", 0.5}}), header + "ada,6.25\n");
  EXPECT_THROW(Gradebook(read_roster(saved(canvas)), {.titles = {"ID"}}), InputError);
}

TEST_F(Sheet, ABlindWorksheetsStatusIsNotAName) {
  EXPECT_EQ(people("ID,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
                   "Teilnehmer/in7,Abgegeben,,10,-\nTeilnehmer/in8,Abgegeben,,10,-\n"),
            "7=|8=|");
}

TEST_F(Sheet, NamesMatchWhateverTheirCaseAccentsAndApostrophes) {
  const Roster roster =
      read_roster(saved("id,name\n1,Seán O'Brien\n2,Łucja Dvořák\n3,Nguyễn Thư\n4,Иван Ёж\n"));
  int id = 0;
  for (const char* name : {"O’Brien Sean", "lucja-dvor\u030Ca\u0301k", "NGUYEN THU", "иванёж"}) {
    ASSERT_EQ(roster.with_name(name).size(), 1U) << name;
    EXPECT_EQ(roster.with_name(name)[0]->id, std::to_string(++id));
  }
}

TEST(NameKeys, KeepTheMarksThatTellNamesApart) {
  EXPECT_NE(name_key("रीना"), name_key("राना"));
  EXPECT_NE(name_key("ケン"), name_key("ゲン"));
  EXPECT_EQ(name_key("Søren Strauß"), "sorenstrauss");
}

TEST(Hosted, ScalesPointsAndGivesTheUnjudgedNoScore) {
  Result result{.lab = "a", .status = Status::failed, .score = 40, .max_score = 100};
  result.criteria = {{.id = "correct", .outcome = Verdict::met, .score = 40, .max_score = 40},
                     {.id = "overlap", .max_score = 60}};
  const auto gradescope = [&] {
    return json::Value::parse(hosted::gradescope_results({{result, "k<<<1, 1>>>", .1}}), "");
  };
  const auto prairielearn = [&] {
    return json::Value::parse(hosted::prairielearn_results({{result, std::string(2 << 20, '\1')}}),
                              "");
  };
  EXPECT_EQ(gradescope()["score"].number(), 4);
  EXPECT_EQ(gradescope()["output_format"].string(), "text");
  EXPECT_EQ(gradescope()["tests"].items().at(1)["max_score"].number(), 6);
  EXPECT_EQ(prairielearn()["score"].number(), .4);
  EXPECT_LT(prairielearn().dump().size(), 1U << 20);

  result.status = Status::unjudged;
  EXPECT_TRUE(gradescope()["score"].is_null());
  EXPECT_TRUE(prairielearn()["score"].is_null());
  EXPECT_FALSE(prairielearn()["gradable"].boolean());
}

}  // namespace
}  // namespace overlab::sheet
