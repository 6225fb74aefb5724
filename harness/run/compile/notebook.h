#pragma once

#include <string>
#include <string_view>
#include <vector>

// The files that a Jupyter or Colab notebook writes.
namespace overlab::compile {

struct NotebookFile {
  /// As `%%writefile` names it, made relative. A `%%cuda` cell is "cell 3.cu", and a source that a
  /// later cell writes again is "solution (cell 2).cu".
  std::string path;
  /// In a source, the command's line is left empty, so that lines have the cell's numbers.
  std::string text;
  /// The path of the later cell's file, unless the notebook shows that this cell ran after it.
  std::string overwritten_by;
};

bool is_notebook(std::string_view name);

/// In the order of the cells. Throws InputError, naming `origin`.
std::vector<NotebookFile> files_in_notebook(std::string_view bytes, const std::string& origin);

}  // namespace overlab::compile
