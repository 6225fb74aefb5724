#include <algorithm>
#include <ctime>
#include <fstream>
#include <map>

#include "app/staff/intake/download.h"
#include "app/staff/intake/rules.h"
#include "base/error.h"
#include "base/text.h"
#include "judge/course/yaml.h"

namespace overlab::intake {
namespace {

using yaml::Node;
using NewestFirst = std::multimap<std::time_t, Submission, std::greater<>>;

// A record has the autograder's output for every attempt, which can be a megabyte. The rest of it
// takes about 250 bytes.
constexpr std::uint64_t largest_metadata = 2ULL << 30;
constexpr std::size_t most_bytes_of_names = 2 << 20;
constexpr std::size_t most_values = 200'000;

/// Gradescope writes Ruby's symbols, `:name`.
Node member(const Node& node, const std::string& name) {
  if (!node.is_map()) return {};
  const Node symbol = node[':' + name];
  return symbol ? symbol : node[name];
}

std::string text_of(const Node& node) { return node.is_scalar() ? node.text() : ""; }

/// "2024-03-10 01:59:00.000 -08:00", as seconds; 0 if it is not a time.
std::time_t time_of(const std::string& text) {
  std::tm time{};
  const char* rest = ::strptime(text.c_str(), "%Y-%m-%d %H:%M:%S", &time);
  if (rest == nullptr) rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  if (rest == nullptr) return 0;
  std::tm zone{};
  const std::size_t sign = text.find_first_of("+-", rest - text.c_str());
  if (sign != text.npos) ::strptime(text.c_str() + sign, "%z", &zone);
  return ::timegm(&time) - zone.tm_gmtoff;
}

/// Tells the lines of a record's results and history from the rest, by their indentation.
class ResultLines {
 public:
  bool include(std::string_view line) {
    const std::size_t indent = line.find_first_not_of(" \r");
    if (indent == line.npos) return inside_;
    if (indent > 0 && key_indent_ == 0) key_indent_ = indent;
    if (indent > key_indent_ || (indent > 0 && line[indent] == '-')) return inside_;
    const std::string_view key =
        line.substr(std::min(line.find_first_not_of(" :'\""), line.size()));
    inside_ = indent > 0 && (key.starts_with("results") || key.starts_with("history"));
    return inside_;
  }

 private:
  std::size_t key_indent_ = 0;
  bool inside_ = false;
};

/// The lines that are left out stay as empty ones, so that a message has the file's line number.
std::string without_results(const fs::path& metadata) {
  std::ifstream in(metadata);
  std::string text;
  std::size_t bytes = 0;
  std::size_t values = 0;  // roughly, so that too many are refused before they are parsed
  ResultLines results;
  for (std::string line; std::getline(in, line); text += '\n') {
    if (results.include(line)) continue;
    bytes += line.size() + 1;
    values += 1 + std::ranges::count_if(line, [](char c) { return contains(",[{", {&c, 1}); });
    if (bytes > most_bytes_of_names || values > most_values) {
      throw InputError(
          "{} has more than {} MiB or {} values besides its results, the limit for "
          "such a file; is it Gradescope's?",
          metadata_file, most_bytes_of_names >> 20, most_values);
    }
    text += line;
  }
  return text;
}

Node load_records(const fs::path& metadata) {
  const auto parse = [](const std::string& text) {
    return Node::parse(text, std::string(metadata_file),
                       {std::max(text.size(), most_bytes_of_names), most_values});
  };
  const std::string names = without_results(metadata);
  if (fs::file_size(metadata) > yaml::Limits().bytes) return parse(names);
  try {
    if (Node records = parse(names); records.is_map()) return records;
  } catch (const InputError&) {
    // An alias may point into what was left out. If the file is at fault, the whole says so too.
  }
  return parse(read_file(metadata));
}

/// `folder` is the record's, as the download has it.
void add_submitters(const Node& record, const Submission& folder, NewestFirst& all) {
  const Node list = member(record, "submitters");
  const std::vector<Node> people = list.is_map() ? std::vector<Node>() : list.items();
  const std::time_t time = time_of(text_of(member(record, "created_at")));
  for (const Node& person : people) {
    Submission submission = folder;
    submission.name = text_of(member(person, "name"));
    submission.email = text_of(member(person, "email"));
    for (const std::string& id :
         {submission.name, submission.email, text_of(member(person, "sid"))}) {
      if (!id.empty()) submission.id = id;
    }
    // The members of a group share a folder, and each gets a report in it.
    if (people.size() > 1 || submission.feedback_prefix.empty())
      submission.feedback_prefix += file_name_for(submission.id) + '_';
    all.emplace(time, std::move(submission));
  }
}

void keep_the_newest(const NewestFirst& newest_first, Download& download) {
  // The address is the account; the id is only what was typed, and two people may type the same.
  std::map<std::string, Submission> accounts;
  std::map<std::string, int> typed;
  for (const auto& [time, submission] : newest_first) {
    const auto [place, is_new] = accounts.emplace(
        to_lower(submission.email.empty() ? submission.id : submission.email), submission);
    if (is_new) {
      ++typed[submission.id];
    } else {
      place->second.unread.push_back({submission.feedback_prefix, "an earlier attempt"});
    }
  }
  for (auto& [account, submission] : accounts) {
    if (typed[submission.id] > 1 && !submission.email.empty()) submission.id = submission.email;
    download.submissions.push_back(std::move(submission));
  }
}

}  // namespace

void check_metadata_size(std::uint64_t size) {
  if (size <= largest_metadata) return;
  throw InputError("{} is larger than {} GiB, the limit for such a file", metadata_file,
                   largest_metadata >> 30);
}

void apply_gradescope_metadata(const fs::path& metadata, Download& download) {
  const Node records = load_records(metadata);
  std::map<std::string, Submission> folders;
  std::erase_if(download.submissions, [&](const Submission& submission) {
    return submission.system == System::gradescope &&
           folders.emplace(submission.id, submission).second;
  });
  NewestFirst newest_first;
  for (const Node& record : records.members()) {
    const Submission lacking{.system = System::gradescope,
                             .id = record.key(),
                             .refusal = "the download lacks its folder, " + record.key()};
    const auto folder = folders.find(record.key());
    const std::size_t before = newest_first.size();
    add_submitters(record, folder == folders.end() ? lacking : folder->second, newest_first);
    if (newest_first.size() > before) folders.erase(record.key());
  }
  keep_the_newest(newest_first, download);
  for (auto& [name, unclaimed] : folders) download.submissions.push_back(std::move(unclaimed));
}

}  // namespace overlab::intake
