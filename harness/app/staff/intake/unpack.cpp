#include "app/staff/intake/unpack.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/staff/intake/rules.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "run/compile/notebook.h"
#include "run/project/project.h"
#include "run/submitted/outline.h"

namespace overlab::intake {
namespace {

class Unpacker {
 public:
  Unpacker(Unpacked& unpacked, const fs::path& scratch) : unpacked_(unpacked), scratch_(scratch) {}

  void add(const HandedFile& file) {
    upload_ = file.upload;
    add(file.path, read_file(file.place), 0);
  }

 private:
  void add(const std::string& path, const std::string& bytes, int depth) {
    // A zip is often renamed to get past an upload filter.
    const bool zip_in_disguise =
        bytes.starts_with("PK\x03\x04") &&
        (extension_of(path) == ".cu" || extension_of(path) == ".txt" || extension_of(path).empty());
    if (archive_suffix(path) > 0 || zip_in_disguise) return open(path, bytes, depth + 1);
    if (compile::is_notebook(path)) return open_notebook(path, bytes);
    keep(path, bytes);
  }

  void keep(const std::string& path, const std::string& bytes) {
    const std::string place = free_place(fs::path(path).lexically_normal());
    write_file(unpacked_.root / place, bytes);
    unpacked_.files.push_back(place);
    unpacked_.uploads[place] = upload_;
  }

  /// A notebook becomes a folder of the files that its cells write.
  void open_notebook(const std::string& path, const std::string& bytes) {
    std::vector<compile::NotebookFile> files;
    try {
      files = compile::files_in_notebook(bytes, "it");
    } catch (const InputError&) {
      return unpacked_.unread.push_back({path, "it is damaged, or not a notebook", true});
    }
    if (std::ranges::none_of(files, may_be_work, &compile::NotebookFile::path)) {
      unpacked_.unread.push_back(
          {path, "no cell starts with `%%writefile solution.cu`", contains(bytes, "cudaM")});
    }
    for (const compile::NotebookFile& file : files) {
      const Entry entry{.path = path + '/' + file.path, .size = file.text.size()};
      if (const std::string why_not = budget_.admit(entry, true); !why_not.empty()) {
        note_unread(unpacked_.unread, entry.path, why_not);
        continue;
      }
      keep(entry.path, file.text);
      if (!file.overwritten_by.empty())
        unpacked_.overwritten_by[unpacked_.files.back()] = path + '/' + file.overwritten_by;
    }
  }

  /// An archive becomes a folder of the same name, so that messages can say where a file was.
  void open(const std::string& path, const std::string& bytes, int depth) {
    if (depth > deepest_nesting)
      throw InputError("archives are nested more than {} deep", deepest_nesting);
    const fs::path copy = scratch_ / fmt::format("archive-{}", depth);
    write_file(copy, bytes);
    bool is_only_data = false;
    try {
      // The whole list first, so that a bomb is refused before any of it is unpacked.
      std::vector<std::string> reasons;
      bool has_work = false;
      for (ArchiveReader reader(copy); const auto entry = reader.next();) {
        reasons.push_back(budget_.admit(*entry, true));
        budget_.spend(entry->size);
        has_work |= may_be_work(entry->path) || project::is_code_name(entry->path);
      }
      is_only_data = !has_work && contains(path, "/");
      ArchiveReader reader(copy);
      for (const std::string& why_not : reasons) {
        const Entry entry = reader.next().value();
        if (entry.kind == Entry::Kind::folder) continue;
        if (!why_not.empty()) {
          note_unread(unpacked_.unread, path + '/' + entry.path, why_not);
        } else if (const auto content = reader.read(entry.size)) {
          add(path + '/' + entry.path, *content, depth);
        } else {
          throw InputError("{} is larger than the archive says", entry.path);
        }
      }
    } catch (const InputError& error) {
      // A repository may have any old archive among its data.
      if (is_only_data) return unpacked_.unread.push_back({path, error.what(), true});
      throw InputError("{}: {}", fs::path(path).filename(), error.what());
    }
  }

  /// Two files may have one name, or a file the name of another's folder.
  std::string free_place(const fs::path& path) const {
    for (int copy = 1;; ++copy) {
      const fs::path place = copy == 1 ? path : fmt::format("copy {}", copy) / path;
      std::error_code error;
      fs::create_directories((unpacked_.root / place).parent_path(), error);
      const bool clash = error == std::errc::not_a_directory || error == std::errc::file_exists;
      if (!clash && !fs::exists(unpacked_.root / place, error)) return place;
    }
  }

  Unpacked& unpacked_;
  const fs::path& scratch_;
  Budget budget_;
  Uploaded upload_;  ///< of the file in hand
};

/// Whether the file is only a part of a solution, which other files name.
bool is_a_helper(const Unpacked& unpacked, const std::string& file) {
  if (!project::is_source_name(file)) return true;
  const std::string text = decode_text(read_file(unpacked.root / file));
  return !submitted::outline_of(text).has_main && !contains(text, "Job") &&
         marked_lab(text).empty() && !contains(original_stem(file), "solution");
}

/// An upload renames helper.h to helper-1.h, but not the line that includes it.
void restore_header_names(const Unpacked& unpacked) {
  std::map<std::string, std::string> sources;  // by the name to restore
  for (const std::string& file : unpacked.files) {
    const std::string extension = extension_of(file);
    const std::string original = fs::path(file).parent_path() /
                                 (stem_of(file).substr(0, original_stem(file).size()) + extension);
    if (!project::is_code_name(original)) continue;
    const bool handed_in = fs::exists(unpacked.root / original);
    std::string& source = sources.emplace(original, handed_in ? original : file).first->second;
    if (!unpacked.replaces(file, source) || !is_a_helper(unpacked, file)) continue;
    // Else the two would both define what a program needs.
    if (source != original && project::is_source_name(source))
      write_file(unpacked.root / source, read_file(unpacked.root / file));
    source = file;
  }
  for (const auto& [original, source] : sources) {
    if (source != original) write_file(unpacked.root / original, read_file(unpacked.root / source));
  }
}

}  // namespace

bool Unpacked::replaces(const std::string& newer, const std::string& older) const {
  if (overwritten_by.contains(older) && overwritten_by.at(older) == newer) return true;
  return uploads.contains(newer) && uploads.contains(older) &&
         uploads.at(newer).replaces(uploads.at(older));
}

fs::path folder_around(const std::string& file) {
  fs::path folder;
  for (const fs::path& part : fs::path(file).parent_path()) {
    if (compile::is_notebook(part.native())) break;
    folder /= part;
  }
  return folder;
}

Unpacked unpack(const Submission& submission, const fs::path& scratch) {
  Unpacked unpacked{
      .root = scratch / "work", .unread = submission.unread, .refusal = submission.refusal};
  try {
    Unpacker unpacker(unpacked, scratch);
    // Of two with one name, the newer keeps it.
    std::vector<HandedFile> files = submission.files;
    std::ranges::stable_sort(files, std::greater(),
                             [](const HandedFile& file) { return file.upload.file_id; });
    for (const HandedFile& file : files) {
      if (unpacked.refusal.empty()) unpacker.add(file);
    }
    std::ranges::sort(unpacked.files);
    restore_header_names(unpacked);
  } catch (const InputError& error) {
    unpacked.refusal = error.what();
    unpacked.files.clear();
  }
  return unpacked;
}

}  // namespace overlab::intake
