#include "batch/intake/download.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "batch/intake/identify.h"
#include "batch/intake/rules.h"
#include "batch/intake/source.h"

namespace overlab::intake {
namespace {

/// A file or folder at the top of the download, and the entries that are it or lie in it.
struct Top : TopName {
  Label label;
  std::vector<std::size_t> entries;
};

bool may_be_work(const std::string& name) {
  return extension_of(name) == ".cu" || archive_suffix(name) > 0;
}

class Sorter {
 public:
  Sorter(const fs::path& path, const Course& course, const DownloadOptions& options)
      : course_(course), options_(options), source_(path, options.scratch, options.skipped) {
    name_ = decode_name(fs::weakly_canonical(fs::absolute(path)).filename().string());
    if (!fs::is_directory(path)) name_ = stem_of(name_);
  }

  Download sort() {
    const std::vector<Top> tops = class_level();
    std::map<std::pair<System, std::string>, std::vector<const Top*>> owners;
    for (const Top& top : tops) owners[{top.label.system, top.label.id}].push_back(&top);
    std::vector<std::string> blackboard_heads;
    for (const auto& [owner, own] : owners) {
      if (owner.first == System::blackboard) blackboard_heads.push_back(owner.second);
      gather(own);
    }

    const auto metadata = std::ranges::find(tops, metadata_file, &Top::name);
    if (metadata != tops.end()) wanted_.push_back(metadata->entries[0]);
    for (const auto& [entry, cause] : source_.fetch(wanted_)) {
      if (!owner_of_.contains(entry))
        throw InputError(fmt::format("cannot read {}: {}", metadata->name, cause));
      download_.submissions[owner_of_[entry]].refusal =
          fmt::format("{} cannot be read: {}", source_.entries()[entry].path, cause);
    }

    for (std::size_t i = 0; i < download_.submissions.size(); ++i) {
      Submission& submission = download_.submissions[i];
      if (submission.system != System::blackboard) continue;
      const bool has_receipt = receipts_.contains(i) && fs::exists(receipts_[i]);
      if (has_receipt && apply_receipt(read_file(receipts_[i]), submission)) continue;
      submission.id = blackboard_user(submission.id, blackboard_heads);
    }
    if (metadata != tops.end()) {
      apply_gradescope_metadata(read_file(source_.place_of(metadata->entries[0])), download_);
    }
    if (options_.one_student && download_.submissions.empty())
      download_.submissions = {{.id = name_}};
    merge_equal_ids();
    return std::move(download_);
  }

 private:
  /// The files and folders directly in `folder`, which is empty or ends in a slash.
  std::vector<Top> tops_in(const std::string& folder) const {
    std::map<std::string, Top> found;
    for (std::size_t i = 0; i < source_.entries().size(); ++i) {
      const Entry& entry = source_.entries()[i];
      if (!entry.path.starts_with(folder)) continue;
      const std::string rest = entry.path.substr(folder.size());
      const std::string name = rest.substr(0, rest.find('/'));
      if (name.empty() || name == "." || name == ".." || !clutter_in(name).empty()) continue;
      Top& top = found[name];
      top.name = name;
      top.folder |= name != rest || entry.kind == Entry::Kind::folder;
      top.entries.push_back(i);
    }
    std::vector<Top> tops;
    for (auto& [name, top] : found) tops.push_back(std::move(top));
    const std::vector<Label> labels = read_labels({tops.begin(), tops.end()}, options_.canvas_ids);
    for (std::size_t i = 0; i < tops.size(); ++i) tops[i].label = labels[i];
    return tops;
  }

  static bool from_a_system(const Top& top) { return top.label.system != System::plain; }

  /// A workspace, a clone or a pack, rather than a folder of students.
  bool is_one_students(const std::vector<Top>& tops) const {
    const auto is_proof = [&](const Top& top) {
      const LabName* lab = course_.lab_of_folder(top.name);
      return top.folder ? lab != nullptr && lab->folder == top.name
                        : top.name == "overlab-pack.json";
    };
    const auto is_a_students = [&](const Top& top) {
      if (!top.folder) return may_be_work(top.name) && original_stem(top.name) != "solution";
      return course_.lab_of_folder(top.name) == nullptr && top.name != "build" && top.name != "src";
    };
    return std::ranges::none_of(tops, from_a_system) &&
           (std::ranges::any_of(tops, is_proof) || std::ranges::none_of(tops, is_a_students));
  }

  /// Goes down through folders that only wrap the class, and notes what is left outside.
  std::vector<Top> class_level() {
    std::vector<Top> tops = tops_in(folder_);
    while (!options_.one_student && std::ranges::count_if(tops, &Top::folder) == 1 &&
           std::ranges::none_of(tops, from_a_system) &&
           std::ranges::none_of(tops, may_be_work, &Top::name)) {
      const std::string inner = folder_ + std::ranges::find_if(tops, &Top::folder)->name + '/';
      std::vector<Top> inside = tops_in(inner);
      // In a folder, loose .cu files one level down are one student's; an archive wraps them.
      const auto students = std::ranges::count_if(inside, [&](const Top& top) {
        return top.folder ||
               (source_.is_archive() ? may_be_work(top.name) : archive_suffix(top.name) > 0);
      });
      const bool wraps_again =
          inside.size() == 1 && inside[0].folder &&
          std::ranges::any_of(tops_in(inner + inside[0].name + '/'), from_a_system);
      const bool is_class =
          std::ranges::any_of(inside, from_a_system) || (students > 1 && !is_one_students(inside));
      if (!is_class && !wraps_again) break;
      folder_ = inner;
      tops = std::move(inside);
    }

    std::vector<bool> placed(source_.entries().size());
    for (Top& top : tops) {
      for (std::size_t entry : top.entries) placed[entry] = true;
    }
    for (std::size_t i = 0; i < placed.size(); ++i) {
      const Entry& entry = source_.entries()[i];
      if (placed[i] || entry.kind == Entry::Kind::folder) continue;
      const std::string_view clutter = clutter_in(entry.path);
      if (escapes(entry.path)) {
        download_.strays.push_back({entry.path, "its path leads out of the download", true});
      } else if (clutter.empty()) {
        download_.strays.push_back({entry.path, "not in any student's folder", true});
      } else if (download_.strays.empty() || download_.strays.back().path != clutter) {
        download_.strays.push_back({std::string(clutter), "a tool's file"});
      }
    }

    if (options_.one_student || is_one_students(tops)) {
      for (Top& top : tops) top.label = {.id = name_, .file = top.name, .prefix = name_ + '_'};
    }
    return tops;
  }

  /// Makes the submission of one owner's files and folders.
  void gather(const std::vector<const Top*>& own) {
    const auto is_work = [&](const Top* top) {
      const bool link = source_.entries()[top->entries[0]].kind == Entry::Kind::link;
      return top->folder || link || from_a_system(*top) || may_be_work(top->name);
    };
    if (std::ranges::none_of(own, is_work)) {
      for (const Top* top : own) {
        const bool metadata = top->name == metadata_file;
        download_.strays.push_back(
            {folder_ + top->name,
             metadata ? "read for the students' names" : "not a folder, a .cu file or an archive",
             !metadata});
      }
      return;
    }

    const auto recency = [](const Top* top) {
      return std::pair(top->label.attempt, !top->label.typed);
    };
    const Label& newest = (*std::ranges::max_element(own, {}, recency))->label;
    Submission submission{.system = newest.system,
                          .id = newest.id,
                          .name = newest.name,
                          .feedback_prefix = newest.prefix};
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
      entry.path = top.label.file + entry.path.substr(folder_.size() + top.name.size());
      if (top.label.file.empty() && top.folder) entry.path.erase(0, 1);
      if (entry.path.empty()) throw InputError(fmt::format("{} cannot be read", top.name));
      if (entry.kind == Entry::Kind::link && !top.folder) {
        throw InputError(fmt::format("{} is a link, and links are not followed", top.name));
      }
      const std::string why_not = budget.admit(entry, source_.is_archive());
      if (why_not.empty()) {
        budget.spend(entry.size);
        submission.files.push_back({entry.path, source_.place_of(index)});
        wanted.push_back(index);
      } else {
        note_unread(submission.unread, entry.path, why_not);
      }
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
  std::string name_;    ///< the download's own, for when it is one student's work
  std::string folder_;  ///< where the class is, within it
  Download download_;
  std::vector<std::size_t> wanted_;
  std::map<std::size_t, std::size_t> owner_of_;  ///< entry to submission
  std::map<std::size_t, fs::path> receipts_;     ///< by submission
};

}  // namespace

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
