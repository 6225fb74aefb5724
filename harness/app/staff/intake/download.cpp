#include "app/staff/intake/download.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "app/staff/intake/layout.h"
#include "app/staff/intake/rules.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace overlab::intake {
namespace {

using Own = std::vector<const Top*>;

/// The tops of each student. Moodle's number does not tell students apart, as each section's
/// assignment has numbers of its own. The name does, and under blind marking the section.
std::vector<Own> by_owner(const std::vector<Top>& tops, const Course& course) {
  std::map<std::string, std::set<std::string>> numbers;  // by name
  for (const Top& top : tops) numbers[top.label.name].insert(top.label.id);
  std::map<std::tuple<System, std::string, std::string, std::string>, Own> owners;
  for (const Top& top : tops) {
    const Label& label = top.label;
    const bool moodle = label.system == System::moodle;
    const bool in_a_section = course.lab_of_folder(fs::path(top.parent).parent_path()) == nullptr;
    const bool blind = label.name.empty() || numbers[label.name].size() > 1;
    owners[{label.system, label.id, moodle ? label.name : "",
            moodle && blind && in_a_section ? top.parent : ""}]
        .push_back(&top);
  }
  std::vector<Own> all;
  for (auto& [owner, own] : owners) all.push_back(std::move(own));
  return all;
}

/// The label that names the student and their feedback: of the newest attempt, and on Canvas of
/// the newest file that may be a solution.
const Top& leading(const Own& own) {
  return **std::ranges::max_element(own, {}, [](const Top* top) {
    const Label& label = top->label;
    const bool is_work = label.system == System::canvas && may_be_work(label.file);
    return std::tuple(label.attempt, !label.typed, is_work, label.file_id);
  });
}

class Sorter {
 public:
  Sorter(const fs::path& path, const Course& course, const DownloadOptions& options)
      : course_(course),
        options_(options),
        source_(path, options.scratch, options.skipped, options.encoding) {
    name_ = to_utf8(fs::weakly_canonical(fs::absolute(path)).filename().string(), options.encoding);
    if (!fs::is_directory(path)) name_ = stem_of(name_);
  }

  Download sort() {
    const std::vector<Top> tops = find_tops(source_, name_, course_, options_);
    note_what_is_outside(tops);
    for (const Own& own : by_owner(tops, course_)) gather(own);

    if (std::ranges::count(tops, metadata_file, &Top::name) > 1)
      throw InputError("{} holds several Gradescope exports; grade each one apart", name_);
    const auto metadata = std::ranges::find(tops, metadata_file, &Top::name);
    if (metadata != tops.end()) {
      check_metadata_size(source_.entries()[metadata->entries[0]].size);
      wanted_.push_back(metadata->entries[0]);
    }
    for (const auto& [entry, cause] : source_.fetch(wanted_)) {
      if (!owner_of_.contains(entry)) throw InputError("cannot read {}: {}", metadata->name, cause);
      download_.submissions[owner_of_[entry]].refusal =
          fmt::format("{} cannot be read: {}", source_.entries()[entry].path, cause);
    }

    name_blackboard_users();
    if (metadata != tops.end()) {
      apply_gradescope_metadata(source_.place_of(metadata->entries[0]), download_);
    }
    if (options_.one_student && download_.submissions.empty())
      download_.submissions = {{.id = name_}};
    part_equal_numbers();
    merge_equal_ids();
    return std::move(download_);
  }

 private:
  void name_blackboard_users() {
    BlackboardHeads heads;
    std::vector<Submission*> without_receipt;
    for (std::size_t i = 0; i < download_.submissions.size(); ++i) {
      Submission& submission = download_.submissions[i];
      if (submission.system != System::blackboard) continue;
      const std::string head = heads.all.emplace_back(submission.id);
      const bool has_receipt = receipts_.contains(i) && fs::exists(receipts_[i]);
      if (has_receipt && apply_receipt(read_file(receipts_[i]), submission)) {
        heads.titles.insert(head.substr(0, head.size() - submission.id.size()));
      } else {
        without_receipt.push_back(&submission);
      }
    }
    for (Submission* submission : without_receipt)
      submission->id = blackboard_user(submission->id, heads, options_);
  }

  void note_what_is_outside(const std::vector<Top>& tops) {
    std::vector<bool> placed(source_.entries().size());
    for (const Top& top : tops) {
      for (std::size_t entry : top.entries) placed[entry] = true;
    }
    for (std::size_t i = 0; i < placed.size(); ++i) {
      const Entry& entry = source_.entries()[i];
      if (placed[i] || entry.kind == Entry::Kind::folder) continue;
      const std::string_view results = source_.results_around(entry);
      const std::string_view clutter = results.empty() ? clutter_in(entry.path) : results;
      if (escapes(entry.path)) {
        download_.strays.push_back({entry.path, "its path leads out of the download", true});
      } else if (clutter.empty()) {
        download_.strays.push_back({entry.path, "not in any student's folder", true});
      } else if (download_.strays.empty() || download_.strays.back().path != clutter) {
        download_.strays.push_back(
            {std::string(clutter), results.empty() ? "a tool's file" : "earlier results"});
      }
    }
  }

  /// Makes the submission of one owner's files and folders.
  void gather(const Own& own) {
    const auto is_work = [&](const Top* top) {
      const bool link = source_.entries()[top->entries[0]].kind == Entry::Kind::link;
      return top->folder || link || top->label.system != System::plain || may_be_work(top->name);
    };
    if (std::ranges::none_of(own, is_work)) {
      for (const Top* top : own) {
        const bool metadata = top->name == metadata_file;
        download_.strays.push_back({top->parent + top->name,
                                    metadata ? "read for the students' names"
                                             : "not a folder, a .cu file, a notebook or an archive",
                                    !metadata});
      }
      return;
    }

    const Label& newest = leading(own).label;
    Submission submission{.system = newest.system,
                          .id = newest.id,
                          .name = newest.name,
                          .feedback_prefix = newest.prefix,
                          .section = leading(own).parent,
                          .feedback_shown_as = newest.file};
    const std::size_t index = download_.submissions.size();
    std::vector<std::size_t> wanted;
    Budget budget;
    try {
      for (const Top* top : own) {
        submission.late |= top->label.late;
        if (top->label.attempt != newest.attempt) {
          submission.unread.push_back({top->name, "an earlier attempt"});
        } else if (!top->label.typed) {
          take(*top, budget, submission, wanted);
        } else if (newest.system != System::blackboard) {
          submission.unread.push_back({top->name, "text or a link, not a file"});
        } else if (const Entry& receipt = source_.entries()[top->entries[0]];
                   receipt.kind == Entry::Kind::file && receipt.size <= largest_source) {
          submission.unread.push_back({top->name, "the receipt"});
          wanted.push_back(top->entries[0]);
          receipts_[index] = source_.place_of(top->entries[0]);
        }
      }
    } catch (const InputError& error) {
      submission.refusal = error.what();
      wanted.clear();
    }
    for (std::size_t entry : wanted) owner_of_[entry] = index;
    wanted_.insert(wanted_.end(), wanted.begin(), wanted.end());
    download_.submissions.push_back(std::move(submission));
  }

  void take(const Top& top, Budget& budget, Submission& submission,
            std::vector<std::size_t>& wanted) const {
    for (std::size_t index : top.entries) {
      Entry entry = source_.entries()[index];
      if (entry.kind == Entry::Kind::folder) continue;
      entry.path = top.label.file + entry.path.substr(top.parent.size() + top.name.size());
      if (top.label.file.empty() && top.folder) entry.path.erase(0, 1);
      if (entry.path.empty()) throw InputError("{} cannot be read", top.name);
      entry.path.insert(0, top.lab_folder);
      if (entry.kind == Entry::Kind::link && !top.folder)
        throw InputError("{} is a link, and links are not followed", top.name);
      const std::string why_not = budget.admit(entry, source_.is_archive());
      if (why_not.empty()) {
        budget.spend(entry.size);
        submission.files.push_back({entry.path,
                                    source_.place_of(index),
                                    {top.label.file_id, top.label.file, top.label.late}});
        wanted.push_back(index);
      } else {
        note_unread(submission.unread, entry.path, why_not);
      }
    }
  }

  /// Two with Moodle's number 7 become "7 Ada Example" and "7 Bo Sample", or "7 section-a".
  void part_equal_numbers() {
    std::map<std::string, int> bearers;
    for (const Submission& submission : download_.submissions)
      bearers[submission.id] += submission.system != System::plain;
    for (Submission& submission : download_.submissions) {
      if (submission.system != System::moodle || bearers[submission.id] < 2) continue;
      submission.number = submission.id;
      const std::string section = fs::path(submission.section).parent_path().filename();
      submission.id += ' ' + (submission.name.empty() ? section : submission.name);
      while (bearers[submission.id]++ > 0) submission.id += ' ' + section;
    }
  }

  /// The TA may have added 12345.cu, sent by e-mail, to a download that has a student 12345.
  void merge_equal_ids() {
    std::map<std::string, Submission> merged;
    for (Submission& submission : download_.submissions) {
      const auto [place, is_new] = merged.emplace(submission.id, submission);
      if (is_new) continue;
      Submission& kept = place->second;
      if (kept.system == System::plain) std::swap(kept, submission);
      kept.files.insert(kept.files.end(), submission.files.begin(), submission.files.end());
      kept.unread.insert(kept.unread.end(), submission.unread.begin(), submission.unread.end());
      if (kept.refusal.empty()) kept.refusal = submission.refusal;
    }
    download_.submissions.clear();
    for (auto& [id, submission] : merged) download_.submissions.push_back(std::move(submission));
  }

  const Course& course_;
  const DownloadOptions& options_;
  Source source_;
  std::string name_;  ///< the download's own, for when it is one student's work
  Download download_;
  std::vector<std::size_t> wanted_;
  std::map<std::size_t, std::size_t> owner_of_;  ///< entry to submission
  std::map<std::size_t, fs::path> receipts_;     ///< by submission
};

}  // namespace

bool Uploaded::replaces(const Uploaded& other) const {
  if (other.file_id == 0 || file_id <= other.file_id || sender != other.sender) return false;
  return (late && !other.late) || name == other.name || is_later_copy(name, other.name);
}

void note_unread(std::vector<FileNote>& notes, const std::string& path, const std::string& why) {
  const std::string_view clutter = clutter_in(path);
  if (clutter.empty()) {
    notes.push_back({path, why});
  } else if (std::ranges::count(notes, clutter, &FileNote::path) == 0) {
    notes.push_back({std::string(clutter), why});
  }
}

Download read_download(const fs::path& path, const Course& course, const DownloadOptions& options) {
  return Sorter(path, course, options).sort();
}

}  // namespace overlab::intake
