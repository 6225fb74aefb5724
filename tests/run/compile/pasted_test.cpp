#include "run/compile/pasted.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/json.h"
#include "run/compile/notebook.h"
#include "run/compile/sources.h"
#include "support/paths.h"
#include "support/text.h"

namespace overlab::compile {
namespace {

TEST(Pasted, IsReadAsItWasTyped) {
  const Mended mended = mend_pasted(
      "\n%%writefile a.cu\n#include\u00A0“lab.h”\n\u3000f（‘a’，\u200B\"b”, “it’s”, 1'000 − "
      "2）；\n```\n");
  EXPECT_EQ(mended.text, "\n\n#include \"lab.h\"\n f('a',\"b\", \"it’s\", 1'000 - 2);\n\n");
  EXPECT_HAS(mended.what, "a notebook's %% command (line 2) and curly quotes (line 3)");
  EXPECT_EQ(mend_pasted(mended.text).what, "");
}

TEST(Pasted, CodeThatCompilesIsLeftAlone) {
  std::vector<std::string> texts{
      "// “a”\u00A0\n/* ‘b’\n%%c */", "puts(\"“a”\u00A0\\\"；\"); '\"'; \"”\";",
      "R\"x(\n%%a “b” )\" )x\"", "asm(\"a \\\n%%tid\");", "#error don't “a”"};
  for (const auto& entry : fs::recursive_directory_iterator(test::source_dir() / "reference")) {
    if (entry.path().extension() == ".cu") texts.push_back(read_file(entry));
  }
  for (const std::string& text : texts) EXPECT_EQ(mend_pasted(text).text, text);
}

TEST(Pasted, WhatCouldMeanTwoThingsIsNamed) {
  const std::string text = "i–; // —\nj = 1; // —\n!nvcc a.cu\nputs(“a);";
  EXPECT_EQ(mend_pasted(text).text, text);
  EXPECT_HAS(pasting_advice(text, 1), "'–' (U+2013)");
  EXPECT_EQ(pasting_advice(text, 2), "");
  EXPECT_HAS(pasting_advice(text, 3), "shell command");
  EXPECT_HAS(pasting_advice(text, 4), "'“'");
}

/// Each cell is its execution count and its text.
std::string notebook(const std::vector<std::pair<int, std::string>>& cells) {
  json::Writer out;
  out.begin_object().key("cells").begin_array();
  out.raw(R"({"cell_type": "markdown", "source": ["%%writefile not-code.cu\n"]})");
  for (const auto& [count, text] : cells) {
    out.begin_object().field("cell_type", "code").field("execution_count", count);
    out.key("source").begin_array().value(text).end_array().end_object();
  }
  return out.end_array().end_object().str();
}

std::string listed(const std::string& bytes) {
  std::string list;
  for (const NotebookFile& file : files_in_notebook(bytes, "a.ipynb"))
    list += file.path + '>' + file.overwritten_by + '=' + file.text + '|';
  return list;
}

TEST(Notebook, GivesTheFilesThatItsCellsWrite) {
  EXPECT_EQ(
      listed(notebook({{1, "%%writefile /content/../../a.cu\nold"},
                       {2, "!nvcc a.cu"},
                       {3, "\n%%writefile \"a.cu\"\nnew"},
                       {4, "%%writefile -a a.cu\nmore"},
                       {5, "%%writefile answers.yaml\nx: 1"},
                       {6, "%%cuda\nz"}})),
      "a (cell 2).cu>a.cu=\nold\n|a.cu>=\n\nnew\nmore\n|answers.yaml>=x: 1\n|cell 7.cu>=\nz\n|");
  EXPECT_EQ(listed(notebook({{9, "%%writefile a.cu\nran last"}, {2, "%%writefile a.cu\nb"}})),
            "a (cell 2).cu>=\nran last\n|a.cu>=\nb\n|");
  EXPECT_THROW(listed("{\"cells\": ["), InputError);
}

TEST(Notebook, IsASolutionWithItsHeaders) {
  const TempDir dir;
  const fs::path path = dir.path() / "a.ipynb";
  const fs::path lab = test::source_dir() / "labs/01-move-the-sync";
  write_file(path,
             notebook({{1, "%%writefile mine.h\nint a;"},
                       {2, "%%writefile s.cu\n// overlab: move-the-sync\n#include \"mine.h\""},
                       {3, "%%writefile s.cu\n// overlab: pinned-memory"}}));
  const Sources sources = read_sources(path, lab, dir.path());
  ASSERT_EQ(sources.files.size(), 2U);
  EXPECT_EQ(sources.main().shown, "a.ipynb/s (cell 3).cu");
  EXPECT_EQ(sources.files[1].text, "\nint a;\n");
  write_file(path, notebook({{1, "%%writefile a.cu\n"}, {2, "%%writefile b.cu\n"}}));
  EXPECT_THROW(read_sources(path, lab), InputError);
}

}  // namespace
}  // namespace overlab::compile
