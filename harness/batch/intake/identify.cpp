#include "batch/intake/identify.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <map>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "batch/intake/rules.h"

namespace overlab::intake {
namespace {

/// Gradescope writes Ruby's symbols, `:name`.
YAML::Node member(const YAML::Node& node, const std::string& name) {
  if (!node.IsMap()) return {};
  for (const std::string& key : {':' + name, name}) {
    if (node[key]) return node[key];
  }
  return {};
}

std::string text_of(const YAML::Node& node) {
  if (!node.IsScalar()) return "";
  if (!node.Tag().ends_with("binary")) return std::string(trim(node.Scalar()));
  const std::vector<unsigned char> bytes = YAML::DecodeBase64(node.Scalar());
  return decode_text(std::string(bytes.begin(), bytes.end()));
}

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

/// Each record carries the autograder's output for every attempt, which as a tree of nodes takes
/// a quarter of a megabyte a student. Those lines are left empty.
std::string without_results(const fs::path& metadata) {
  std::ifstream in(metadata);
  std::string text;
  bool skipping = false;
  for (std::string line; std::getline(in, line); text += '\n') {
    if (line.starts_with("  :") || (!trim(line).empty() && line[0] != ' '))
      skipping = line.starts_with("  :results:") || line.starts_with("  :history:");
    if (!skipping) text += line;
  }
  return text;
}

YAML::Node load_records(const fs::path& metadata) {
  try {
    if (const YAML::Node records = YAML::Load(decode_text(without_results(metadata)));
        records.IsMap())
      return records;
  } catch (const YAML::Exception&) {
    // An alias may point into what was left out. If the file is at fault, the whole says so too.
  }
  return YAML::Load(decode_text(read_file(metadata)));
}

}  // namespace

bool apply_receipt(std::string_view receipt, Submission& submission) {
  const std::string text = decode_text(receipt);
  const std::string_view line = trim(std::string_view(text).substr(0, text.find('\n')));
  const std::size_t colon = line.find(':');
  const std::size_t open = line.rfind('(');
  if (open == line.npos || colon > open || !line.ends_with(')')) return false;
  const std::string user(line.substr(open + 1, line.size() - open - 2));
  if (!submission.id.ends_with('_' + user)) return false;
  submission.id = user;
  submission.name = trim(line.substr(colon + 1, open - colon - 1));
  return true;
}

std::string blackboard_user(const std::string& head, const BlackboardHeads& heads,
                            const DownloadOptions& options) {
  for (auto title = heads.titles.rbegin(); title != heads.titles.rend(); ++title) {
    if (head.starts_with(*title)) return head.substr(title->size());
  }
  for (std::size_t at = head.find('_'); at != head.npos; at = head.find('_', at + 1)) {
    if (options.on_roster(head.substr(at + 1))) return head.substr(at + 1);
  }
  std::size_t cut = head.rfind('_');
  const auto shares_title = [&](const std::string& other) {
    return other.starts_with(head.substr(0, cut + 1));
  };
  while (cut != head.npos && cut > 0 && !std::ranges::all_of(heads.all, shares_title)) {
    cut = head.rfind('_', cut - 1);
  }
  return head.substr((cut == head.npos ? head.rfind('_') : cut) + 1);
}

void apply_gradescope_metadata(const fs::path& metadata, Download& download) {
  YAML::Node records;
  try {
    records = load_records(metadata);
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("submission_metadata.yml:{}: {}; export the submissions again",
                                 error.mark.line + 1, error.msg));
  }

  std::map<std::string, Submission> folders;
  std::erase_if(download.submissions, [&](const Submission& submission) {
    return submission.system == System::gradescope &&
           folders.emplace(submission.id, submission).second;
  });
  std::set<std::string> named;
  std::multimap<std::time_t, Submission, std::greater<>> newest_first;
  for (const auto& record : records.IsMap() ? records : YAML::Node()) {
    const std::string folder = text_of(record.first);
    const YAML::Node people = member(record.second, "submitters");
    for (const auto& person : people.IsSequence() ? people : YAML::Node()) {
      Submission submission =
          folders.contains(folder)
              ? folders[folder]
              : Submission{.system = System::gradescope,
                           .refusal = "the download lacks its folder, " + folder};
      submission.name = text_of(member(person, "name"));
      submission.email = text_of(member(person, "email"));
      for (const std::string& id :
           {folder, submission.name, submission.email, text_of(member(person, "sid"))}) {
        if (!id.empty()) submission.id = id;
      }
      // The members of a group share a folder, and each gets a report in it.
      if (people.size() > 1 || !folders.contains(folder))
        submission.feedback_prefix += file_name_for(submission.id) + '_';
      newest_first.emplace(time_of(text_of(member(record.second, "created_at"))), submission);
      named.insert(folder);
    }
  }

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
  for (auto& [folder, submission] : folders) {
    if (!named.contains(folder)) download.submissions.push_back(std::move(submission));
  }
}

}  // namespace overlab::intake
