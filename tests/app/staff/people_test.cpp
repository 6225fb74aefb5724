#include "app/staff/grading/people.h"

#include <gtest/gtest.h>

#include "app/staff/sheet/groups.h"

namespace overlab::grading {
namespace {

using intake::System;
using Lines = std::vector<std::string>;

/// For each submission, its roster id or why it has none.
Lines matched(const std::string& sheet, const std::vector<intake::Submission>& submissions) {
  const TempDir dir;
  write_file(dir.path() / "roster.csv", sheet);
  const sheet::Roster roster = sheet::read_roster(dir.path() / "roster.csv");
  const intake::Download download{submissions};
  Lines lines;
  for (const Person& person : match_people(download, &roster, {})) {
    if (person.submission != nullptr)
      lines.push_back(person.student != nullptr ? person.student->id : person.doubt);
  }
  return lines;
}

const std::string roster =
    "id,name,email\n1,Ada Example,ada@example.org\n2,Bo Sample,bo@example.org\n3,Cy Madeup,\n";

TEST(People, AnIdThatIsSomeoneElsesIsNotBelieved) {
  EXPECT_EQ(matched(roster, {{System::gradescope, "2", "A. E.", "ada@example.org"}}),
            Lines{"could be 2 or 1 on the roster"});
  EXPECT_EQ(matched(roster, {{System::canvas, "2", "exampleada"}}),
            Lines{"could be 2 or 1 on the roster"});
  EXPECT_EQ(matched(roster, {{System::gradescope, "2", "Bobby", "bob@example.net"},
                             {System::gradescope, "9", "", "ada@example.org"}}),
            (Lines{"2", "1"}));
}

TEST(People, NorIsAnIdThatNothingElseBearsOut) {
  EXPECT_EQ(matched(roster, {{System::gradescope, "3", "Robert M", "bob@example.org"}}),
            Lines{"has the id of Cy Madeup on the roster, but the name Robert M"});
  EXPECT_EQ(matched(roster, {{System::canvas, "1", "ada"}, {System::canvas, "3", "mbob"}}),
            (Lines{"1", "has the id of Cy Madeup on the roster, but the name mbob"}));
  EXPECT_EQ(matched("id,name,login\n7,样本,yb\n",
                    {{System::gradescope, "7", "Yang Ben", "yb@example.org"}}),
            Lines{"7"});
}

TEST(People, ANameCountsOnlyWhereNothingContradictsIt) {
  EXPECT_EQ(
      matched(roster, {{System::canvas, "701", "exampleada"}, {System::canvas, "702", "samplebo"}}),
      (Lines{"1", "2"}));
  EXPECT_EQ(matched(roster, {{System::blackboard, "1", "Ada Example"},
                             {System::blackboard, "9", "Cy Madeup"}}),
            (Lines{"1", "has the name of 3 on the roster, but another id"}));
  EXPECT_EQ(
      matched(roster, {{System::gradescope, "b2@example.org", "Bo Sample", "b2@example.org"},
                       {System::gradescope, "cy@example.org", "Cy Madeup", "cy@example.org"}}),
      (Lines{"has the name of 2 on the roster, but another e-mail address", "3"}));
}

/// The roster ids that get a grade, each with the submission that it is for.
std::string graded(const std::string& sheet, const std::vector<intake::Submission>& submissions,
                   const std::string& groups = "", const std::vector<sheet::Override>& rows = {}) {
  const TempDir dir;
  write_file(dir.path() / "roster.csv", sheet);
  write_file(dir.path() / "groups.csv", groups);
  sheet::Roster students = sheet::read_roster(dir.path() / "roster.csv");
  if (!groups.empty()) sheet::read_groups(dir.path() / "groups.csv", students);
  const intake::Download download{submissions};
  std::string list;
  for (const Person& person : match_people(download, &students, rows)) {
    if (person.submission == nullptr || person.student == nullptr) continue;
    list +=
        person.student->id + '=' + person.submission->name + (person.caution.empty() ? "|" : "?|");
  }
  return list;
}

const std::string worksheet =
    "Identifier,Full name,Grade,Maximum Grade\n"
    "Participant 7,Ada Example,,10\nParticipant 8,Bo O'Sample,,10\n";

TEST(People, AMoodleNumberNeedsItsName) {
  EXPECT_EQ(graded(worksheet,
                   {{System::moodle, "7", "aex Example Ada"}, {System::moodle, "8", "Bo OSample"}}),
            "7=aex Example Ada|8=Bo OSample|");
  EXPECT_EQ(graded(worksheet,
                   {{System::moodle, "7", "Bo OSample"}, {System::moodle, "8", "Ada Example"}}),
            "");
  for (const char* name : {"Ada Other", "Team Ada", "Ada", "Team 7"})
    EXPECT_EQ(graded(worksheet, {{System::moodle, "7", name}}), "") << name;
  EXPECT_EQ(graded(worksheet,
                   {{.system = System::moodle, .id = "7 a", .name = "Cy Madeup", .number = "7"},
                    {.system = System::moodle, .id = "7 b", .name = "Ada Example", .number = "7"}}),
            "7=Ada Example|");
}

TEST(People, UnderBlindMarkingTheNumberIsAll) {
  EXPECT_EQ(graded(worksheet, {{System::moodle, "7", ""}}), "7=|");
  const std::string blind =
      "ID,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
      "Teilnehmer/in7,Abgegeben,,10,-\nTeilnehmer/in8,Abgegeben,,10,-\n";
  EXPECT_EQ(graded(blind, {{System::moodle, "7", "Teilnehmerin"}}), "7=Teilnehmerin|");
  EXPECT_EQ(graded(blind, {{System::moodle, "7", "Rot-Teilnehmerin"}}), "7=Rot-Teilnehmerin|");
  EXPECT_EQ(graded(blind, {{System::moodle, "7", "Rot"}}), "");
}

TEST(People, AMoodleGroupIsKnownByTheWorksheetsColumn) {
  for (const char* head :
       {"Identifier,Full name,Status,Group,Grade,Maximum Grade,Modified (grade)\n",
        "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Geändert (Bewertung)\n"}) {
    const std::string sheet = std::string(head) +
                              "Participant 5,Ada Example,ok,R&D_1,,10,-\n"
                              "Participant 6,Bo Sample,ok,R&D_1,,10,-\n"
                              "Participant 7,Cy Madeup,ok,Default group,,10,-\n"
                              "Participant 8,Di Fiction,ok,T 1.1,,10,-\n"
                              "Participant 9,Ed Unreal,ok,T 11,,10,-\n";
    EXPECT_EQ(graded(sheet, {{System::moodle, "7", "RD 1"}}), "5=RD 1|6=RD 1|");
    EXPECT_EQ(graded(sheet, {{System::moodle, "Default group", "Default group"},
                             {System::moodle, "5", "T 11"}}),
              "7=Default group|9=T 11|");
    EXPECT_EQ(graded(sheet, {{System::moodle, "5", "RD 1-Ada Example"}}), "5=RD 1-Ada Example|");
  }
}

TEST(People, ACanvasGroupIsKnownByItsExportOrByAnOverride) {
  const std::string gradebook =
      "Student,ID,SIS User ID,Section\n\"Example, Ada\",101,103,A\n\"Sample, Bo\",102,s2,A\n"
      "\"Madeup, Cy\",103,s3,A\n";
  const std::string groups =
      "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
      "\"Example, Ada\",101,103,ada,A,Team 1.1,4,\n\"Sample, Bo\",102,s2,bo,A,Team 11,5,\n"
      "\"Madeup, Cy\",103,s3,cy,A,Team 1.1,4,\n";
  const std::vector<intake::Submission> team{{System::canvas, "101", "team11"}};
  EXPECT_EQ(graded(gradebook, team, groups), "101=team11|103=team11|");
  EXPECT_EQ(graded(gradebook, team), "101=team11?|");
  EXPECT_EQ(graded(gradebook, {{System::canvas, "101", "samplebo"}}), "");
  EXPECT_EQ(graded(gradebook, team, "", {{"101", "", "roster", "101+102"}}),
            "101=team11|102=team11|");
  EXPECT_EQ(graded(gradebook, {{System::canvas, "101", "exampleada"}}, groups), "101=exampleada|");
  EXPECT_EQ(graded(gradebook, {team[0], {System::canvas, "103", "madeupcy"}}, groups),
            "101=team11|");
}

TEST(People, AreFoundHoweverTheirAccentsAreSpelled) {
  std::vector<Person> people{{.id = "Zoe\u0308"}, {.id = "bo"}};
  EXPECT_EQ(&find_person(people, "Zoë", "--only"), people.data());
}

}  // namespace
}  // namespace overlab::grading
