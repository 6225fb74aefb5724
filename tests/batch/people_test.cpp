#include "batch/people.h"

#include <gtest/gtest.h>

namespace overlab::batch {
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

TEST(People, AreFoundHoweverTheirAccentsAreSpelled) {
  std::vector<Person> people{{.id = "Zoe\u0308"}, {.id = "bo"}};
  EXPECT_EQ(&find_person(people, "Zoë", "--only"), people.data());
}

}  // namespace
}  // namespace overlab::batch
