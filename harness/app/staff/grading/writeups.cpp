#include "app/staff/grading/writeups.h"

#include <fmt/core.h>

#include <set>

#include "app/staff/intake/rules.h"

namespace overlab::grading {
namespace {

/// Any other kind of file, such as a page with a script, is opened as text.
std::string extension_to_open(const std::string& file) {
  const std::set<std::string> documents{".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages"};
  const std::string extension = intake::extension_of(file);
  return documents.contains(extension) ? extension : ".txt";
}

}  // namespace

std::vector<Link> offer_writeups(const fs::path& out, const std::string& report,
                                 const Handin& handin, const fs::path& root) {
  std::vector<Link> links;
  if (report.empty()) return links;
  if (!handin.writeups.empty()) links.push_back({"write-up", report, "writeup"});
  const fs::path folder = fs::path(report).replace_filename("documents");
  std::error_code ignored;
  fs::remove_all(out / folder, ignored);
  for (const std::string& file : std::set(handin.documents.begin(), handin.documents.end())) {
    const fs::path copy = folder / fmt::format("{}{}", links.size() + 1, extension_to_open(file));
    write_file(out / copy, read_file(root / file));
    links.push_back({file, copy});
  }
  return links;
}

}  // namespace overlab::grading
