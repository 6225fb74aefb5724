#include "app/staff/authoring/colab.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/student/workspace/workspace.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/layout.h"
#include "base/sandbox/view.h"
#include "base/text.h"
#include "run/project/project.h"

namespace overlab::authoring {
namespace {

class Notebook {
 public:
  Notebook() {
    out_.begin_object().field("nbformat", 4).field("nbformat_minor", 0);
    out_.key("metadata").begin_object().key("kernelspec").begin_object();
    out_.field("name", "python3").field("display_name", "Python 3").end_object().end_object();
    out_.key("cells").begin_array();
  }

  void text(std::string_view markdown) { begin_cell("markdown", markdown).end_object(); }

  void code(std::string_view source) {
    begin_cell("code", source).key("execution_count").raw("null");
    out_.key("outputs").raw("[]").end_object();
  }

  std::string finish() { return out_.end_array().end_object().str() + '\n'; }

 private:
  json::Writer& begin_cell(const char* type, std::string_view source) {
    out_.begin_object().field("cell_type", type).key("metadata").raw("{}");
    return out_.field("source", source);
  }

  json::Writer out_{json::Writer::Style::indented};
};

std::string notebook_part(const char* name) {
  return read_file(layout::share_dir() / "source/templates/notebook" / name);
}

std::string python_string(const std::string& text) { return json::Writer().value(text).str(); }

bool is_students_to_edit(const Lab& lab, const fs::path& file) {
  if (file.extension() == ".md") return file != "README.md";
  if (!lab.rubric.program) return file.extension() == ".cu";
  const auto provides = [&](const std::string& name) { return sandbox::holds(name, file); };
  return project::is_code_name(file) &&
         std::ranges::none_of(lab.rubric.program->provided, provides);
}

void add_lab_cells(Notebook& notebook, const Lab& lab) {
  const auto text_of = [&](const fs::path& file) { return decode_text(read_file(lab.dir / file)); };
  const auto edit = [&](const fs::path& file, const std::string& text) {
    // The magic refuses a cell that has nothing after its line.
    notebook.code(fmt::format("%%writefile {}\n{}", shell_word((lab.folder / file).string()),
                              text.empty() ? "\n" : text));
  };

  notebook.text(is_file(lab.dir / "README.md") ? text_of("README.md") : "# " + lab.name);
  if (is_file(lab.dir / "lab.h"))
    notebook.text(fmt::format("The lab's `lab.h`:\n\n````cpp\n{}\n````", trim(text_of("lab.h"))));
  for (const fs::path& file : workspace::student_files(lab)) {
    if (is_students_to_edit(lab, file)) edit(file, text_of(file));
  }
  if (!lab.rubric.questions.empty()) edit(answers_file, blank_answers(lab.rubric));
  notebook.code(fmt::format("check({})", python_string(lab.name)));
}

}  // namespace

std::string colab_notebook(const std::vector<Lab>& labs, const std::string& url) {
  Notebook notebook;
  notebook.text(notebook_part("intro.md"));
  notebook.code(replace_all(notebook_part("setup.py"), "REPOSITORY = \"\"",
                            "REPOSITORY = " + python_string(url)));
  for (const Lab& lab : labs) add_lab_cells(notebook, lab);
  notebook.text(notebook_part("hand-in.md"));
  notebook.code("hand_in()");
  return notebook.finish();
}

}  // namespace overlab::authoring
