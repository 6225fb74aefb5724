#include "run/compile/notebook.h"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <map>
#include <optional>
#include <sstream>

#include "base/encoding.h"
#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "run/compile/scan.h"

namespace overlab::compile {
namespace {

/// A cell that writes a file.
struct Cell {
  int number = 0;  ///< from 1, among all cells
  double run = 0;  ///< its execution count; 0 if it has not been run
  bool appends = false;
  fs::path path;
  std::string text;
};

bool is_cuda(const fs::path& path) { return to_lower(path.extension().native()) == ".cu"; }

/// "/content/a.cu" is a.cu, as Colab starts in /content. No part leads upwards.
fs::path relative_place(std::string_view name) {
  if (name.starts_with("/content/")) name.remove_prefix(std::string_view("/content/").size());
  fs::path path;
  for (const std::string& part : split(name, '/')) {
    if (!part.empty() && part != "." && part != "..") path /= part;
  }
  return path;
}

std::string source_of(const json::Value& cell) {
  if (cell["source"].is_string()) return cell["source"].string();
  std::string text;
  for (const json::Value& line : cell["source"].items()) text += line.string();
  return text;
}

std::optional<Cell> writing_cell(const json::Value& value, int number) {
  if (value["cell_type"].string() != "code") return std::nullopt;
  Cell cell{.number = number, .text = decode_text(source_of(value))};
  if (value["execution_count"].is_number()) cell.run = value["execution_count"].number();
  const std::size_t start = cell.text.find_first_not_of(" \t\n");
  if (start == std::string::npos) return std::nullopt;
  const std::size_t end = std::min(cell.text.find('\n', start), cell.text.size());

  std::istringstream words(cell.text.substr(start, end - start));
  std::string command;
  words >> command;
  if (command == "%%cuda" || command == "%%cu") {
    cell.path = fmt::format("cell {}.cu", number);
  } else if (command == "%%writefile" || command == "%%file") {
    for (std::string word; words >> std::quoted(word);) {
      cell.appends |= word == "-a" || word == "--append";
      std::erase(word, '\'');
      if (!word.starts_with('-')) cell.path = relative_place(word);
    }
  }
  if (cell.path.empty()) return std::nullopt;
  const bool is_source = is_cuda(cell.path) || is_header_name(cell.path.native());
  if (is_source && !cell.appends) {
    cell.text.erase(start, end - start);
  } else {
    cell.text.erase(0, end + 1);
  }
  if (!cell.text.ends_with('\n')) cell.text += '\n';
  return cell;
}

/// With those that append joined to the ones before them.
std::vector<Cell> writing_cells(const json::Value& notebook) {
  std::vector<Cell> cells;
  std::map<fs::path, std::size_t> latest;
  int number = 0;
  for (const json::Value& value : notebook["cells"].items()) {
    std::optional<Cell> cell = writing_cell(value, ++number);
    if (!cell) continue;
    if (cell->appends && latest.contains(cell->path)) {
      cells[latest[cell->path]].text += cell->text;
    } else {
      latest[cell->path] = cells.size();
      cells.push_back(std::move(*cell));
    }
  }
  return cells;
}

}  // namespace

bool is_notebook(std::string_view name) { return to_lower(name).ends_with(".ipynb"); }

std::vector<NotebookFile> files_in_notebook(std::string_view bytes, const std::string& origin) {
  const std::vector<Cell> cells = writing_cells(json::Value::parse(decode_text(bytes), origin));
  std::map<fs::path, const Cell*> last;
  for (const Cell& cell : cells) last[cell.path] = &cell;

  std::vector<NotebookFile> files;
  for (const Cell& cell : cells) {
    const Cell& winner = *last[cell.path];
    if (&cell == &winner) {
      files.push_back({cell.path, cell.text});
    } else if (is_cuda(cell.path)) {  // it may be another lab's solution
      const std::string name =
          fmt::format("{} (cell {}).cu", cell.path.stem().string(), cell.number);
      files.push_back({cell.path.parent_path() / name, cell.text,
                       cell.run <= winner.run ? cell.path.string() : ""});
    }
  }
  return files;
}

}  // namespace overlab::compile
