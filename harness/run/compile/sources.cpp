#include "run/compile/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/layout.h"
#include "base/lists.h"
#include "base/text.h"
#include "run/compile/notebook.h"
#include "run/compile/pasted.h"
#include "run/compile/scan.h"

namespace overlab::compile {
namespace {

constexpr std::string_view staging_mark = "overlab-sources";

// Far above any lab's solution. What is past them is left out, and nvcc says that it is missing.
constexpr std::size_t most_files = 500;
constexpr std::uintmax_t largest_file = 16 << 20;

bool has(const std::vector<SourceFile>& files, const std::string& staged) {
  return std::ranges::count(files, staged, &SourceFile::staged) > 0;
}

/// The cell that is the solution: of the CUDA sources, those marked for the lab, and of those the
/// last written. Throws InputError unless that leaves one.
NotebookFile solution_among(std::vector<NotebookFile> cells, const fs::path& notebook,
                            const fs::path& lab_dir) {
  const std::string folder = lab_dir.filename();
  const std::string marker = "overlab: " + folder.substr(folder.find('-') + 1);
  std::erase_if(cells, [](const NotebookFile& c) { return !to_lower(c.path).ends_with(".cu"); });
  prefer(cells, [&](const NotebookFile& c) { return contains(c.text, marker); });
  prefer(cells, [](const NotebookFile& c) { return c.overwritten_by.empty(); });
  prefer(cells, [](const NotebookFile& c) { return contains(to_lower(c.path), "solution"); });
  if (cells.size() == 1) return cells[0];
  if (cells.empty())
    throw InputError("no cell of {} starts with `%%writefile solution.cu`", notebook);
  throw InputError("{} writes both {} and {}; keep one, or check the file itself", notebook,
                   cells[0].path, cells[1].path);
}

class Collector {
 public:
  Collector(const fs::path& solution, const fs::path& lab_dir, const fs::path& root)
      : solution_(solution),
        lab_dir_(lab_dir),
        root_(root.empty() ? root : fs::weakly_canonical(fs::absolute(root))) {
    if (lab_dir.empty()) return;
    for (const fs::path& header : std::set<fs::path>(fs::directory_iterator(lab_dir), {})) {
      if (!is_header_name(header.native())) continue;
      const std::string name = header.filename().string();
      sources_.supplied.push_back({name, name, header, decode_text(read_file(header))});
    }
  }

  Sources collect() {
    std::error_code ignored;
    if (fs::exists(solution_, ignored) && !may_read(solution_)) {
      throw InputError(
          "{} is not a source file: it is a folder or a device, is larger "
          "than 16 MB, or is a link that leads elsewhere",
          solution_);
    }
    if (is_notebook(solution_.native())) {
      cells_ = files_in_notebook(read_file(solution_), solution_.string());
      const NotebookFile main = solution_among(cells_, solution_, lab_dir_);
      cells_folder_ = fs::path(main.path).parent_path();
      add("solution.cu", solution_ / main.path, main.text);
    } else {
      add("solution.cu", solution_, decode_text(read_file(solution_)));
    }
    for (std::size_t i = 0; i < sources_.files.size(); ++i) {
      const fs::path dir = fs::path(sources_.files[i].staged).parent_path();
      for (const Include& include : includes_of(sources_.files[i].text)) {
        if (include.quoted && follow(dir / include.name)) continue;
        // A program called `vector` beside the solution is not what <vector> means.
        if (include.quoted || is_header_name(include.name)) follow(include.name);
      }
    }
    return std::move(sources_);
  }

 private:
  bool may_read(const fs::path& path) const {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (error || !fs::is_regular_file(real, error) || fs::file_size(real, error) > largest_file) {
      return false;
    }
    return root_.empty() || *real.lexically_relative(root_).begin() != "..";
  }

  void add(const std::string& staged, const fs::path& path, const std::string& text) {
    const fs::path shown = root_.empty()
                               ? path.lexically_normal()
                               : fs::weakly_canonical(fs::absolute(path)).lexically_relative(root_);
    Mended mended = mend_pasted(text);
    sources_.files.push_back({staged, shown.string(), path, std::move(mended.text), mended.what});
  }

  /// Whether the compiler will find a file at `place`, which is relative to the main file.
  bool follow(const fs::path& place) {
    const std::string staged = place.lexically_normal().string();
    if (has(sources_.files, staged) || has(sources_.supplied, staged)) return true;

    const std::string name = place.filename().string();
    if (place.is_relative() && has(sources_.supplied, name)) {
      // However the student spells the way to lab.h, it leads to the lab's one copy.
      sources_.supplied.push_back({staged, name, {}, fmt::format("#include <{}>\n", name)});
      return true;
    }
    if (sources_.files.size() >= most_files) return false;
    const auto cell = std::ranges::find(
        cells_, (cells_folder_ / staged).lexically_normal().string(), &NotebookFile::path);
    if (cell != cells_.end()) {
      add(staged, solution_ / cell->path, cell->text);
      return true;
    }
    const fs::path path = solution_.parent_path() / staged;
    if (!may_read(path)) return false;
    add(staged, path, decode_text(read_file(path)));
    return true;
  }

  fs::path solution_;
  fs::path lab_dir_;
  fs::path root_;
  std::vector<NotebookFile> cells_;  ///< if the solution is a notebook
  fs::path cells_folder_;            ///< where its main cell is written
  Sources sources_;
};

}  // namespace

std::string Sources::digest() const {
  Digest digest;
  for (const auto* list : {&files, &supplied}) {
    for (const SourceFile& file : *list) digest.add(file.staged).add(file.text);
  }
  return digest.str();
}

fs::path Sources::staged_dir() const {
  std::ptrdiff_t depth = 0;
  for (const auto* list : {&files, &supplied}) {
    for (const SourceFile& file : *list) {
      const fs::path staged = file.staged;
      depth = std::max(depth, std::count(staged.begin(), staged.end(), ".."));
    }
  }
  fs::path dir = staging_mark;
  while (depth-- > 0) dir /= "overlab-level";
  return dir;
}

const SourceFile* Sources::find(std::string_view compiled_path) const {
  fs::path path = fs::path(compiled_path).lexically_normal();
  if (const std::size_t mark = path.native().rfind(staging_mark); mark != std::string::npos) {
    path = fs::path(path.native().substr(mark)).lexically_relative(staged_dir());
  }
  const auto found = std::ranges::find(files, path.native(), &SourceFile::staged);
  return found == files.end() ? nullptr : &*found;
}

void Sources::rename(Site& site) const {
  std::erase_if(site.frames, [&](const Frame& frame) { return find(frame.file) == nullptr; });
  for (Frame& frame : site.frames) frame.file = find(frame.file)->shown;
}

Sources read_sources(const fs::path& solution, const fs::path& lab_dir, const fs::path& root) {
  return Collector(solution, lab_dir, root).collect();
}

void supply_lab_api(Sources& sources) {
  const fs::path dir = layout::share_dir() / "include";
  for (const fs::path& header : std::set<fs::path>(fs::recursive_directory_iterator(dir), {})) {
    if (!fs::is_regular_file(header)) continue;
    const std::string name = header.lexically_relative(dir).string();
    sources.supplied.push_back({name, name, header, read_file(header)});
  }
}

}  // namespace overlab::compile
