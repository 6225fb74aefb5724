#include <gtest/gtest.h>

#include <cmath>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"

namespace overlab {
namespace {

TEST(Text, NearestPrefersANameThatHoldsTheWord) {
  const std::vector<std::string> labs = {"pipeline", "pinned-memory", "move-the-sync"};
  EXPECT_EQ(nearest("pinned", labs), "pinned-memory");
  EXPECT_EQ(nearest("move_the_synk", labs), "move-the-sync");
}

TEST(Json, WritesValidTextFromAnyBytes) {
  json::Writer out;
  out.begin_object().field("text", "a\xff\xc3\xa9").field("nan", std::nan("")).field("whole", 40.0);
  EXPECT_EQ(out.end_object().str(), "{\"text\":\"a\uFFFD\u00e9\",\"nan\":null,\"whole\":40}");
}

TEST(Json, NamesTheMemberOfTheWrongType) {
  const json::Value document = json::Value::parse(R"({"score": "high"})", "result.json");
  EXPECT_TRUE(document["absent"]["deeper"].is_null());
  try {
    document["score"].number();
    FAIL();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(), "result.json: \"score\" must be a number");
  }
}

struct Sample {
  std::string name;
  std::optional<double> cost;
  std::map<std::string, std::vector<unsigned>> lists;
  std::string note;

  bool operator==(const Sample&) const = default;

  friend void json_fields(auto& io, Sample& sample) {
    io.field("name", sample.name).field("cost", sample.cost).field("lists", sample.lists);
    io.field_if(!sample.note.empty(), "note", sample.note);
  }
};

TEST(Json, OneListOfFieldsWritesAndReads) {
  const std::vector<Sample> samples{{"a", 0.5, {{"x", {1, 2}}}, "n"}, {"b"}};
  const std::string text = json::Writer().value(samples).str();
  EXPECT_EQ(text, R"([{"name":"a","cost":0.5,"lists":{"x":[1,2]},"note":"n"},)"
                  R"({"name":"b","cost":null,"lists":{}}])");
  EXPECT_EQ(json::Value::parse(text, "").as<std::vector<Sample>>(), samples);
  EXPECT_THROW(json::Value::parse("{}", "").as<Sample>(), InputError);
}

TEST(Files, WritingMakesTheFolderAndLeavesNoDraft) {
  const TempDir dir;
  write_file(dir.path() / "a" / "b.txt", "one");
  write_file(dir.path() / "a" / "b.txt", "two");
  EXPECT_EQ(read_file(dir.path() / "a" / "b.txt"), "two");
  EXPECT_EQ(std::distance(fs::directory_iterator(dir.path() / "a"), {}), 1);
  EXPECT_THROW(read_file(dir.path() / "a"), InputError);
}

}  // namespace
}  // namespace overlab
