#include "app/staff/intake/choose_program.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/staff/intake/rules.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "run/submitted/outline.h"
#include "run/submitted/submitted.h"

namespace overlab::intake {
namespace {

/// Tells which of a student's programs are not this lab's, by what only the download knows.
class Sieve {
 public:
  Sieve(const Unpacked& work, const Course& course, const Lab& lab, bool alone)
      : work_(work), course_(course), lab_(lab), alone_(alone) {}

  bool passes_over(const std::string& file) const {
    // A file that is not listed stands in for one that an upload renamed.
    if (!work_.uploads.contains(file) || is_a_reference(course_, file)) return true;
    const std::string text = text_of(file);
    const LabName* owner = course_.infer("/" + file, alone_ ? "" : text);
    if (owner != nullptr && owner->name != lab_.name) return true;
    return (!alone_ && is_for_a_driver(text)) || !newer_than(file).empty();
  }

  /// The program that was handed in again in this one's place; else empty.
  std::string newer_than(const std::string& file) const {
    const auto found = std::ranges::find_if(work_.files, [&](const std::string& other) {
      if (!work_.replaces(other, file) || extension_of(other) != extension_of(file)) return false;
      const std::string text = text_of(other);
      // Among several labs, solution-1.cu may be for another.
      const bool is_for_this_lab =
          alone_ || (marked_lab(text) == lab_.name && marked_lab(text_of(file)) == lab_.name);
      return is_for_this_lab && submitted::outline_of(text).has_main;
    });
    return found == work_.files.end() ? "" : *found;
  }

 private:
  std::string text_of(const std::string& file) const {
    return decode_text(read_file(work_.root / file));
  }

  const Unpacked& work_;
  const Course& course_;
  const Lab& lab_;
  bool alone_;
};

}  // namespace

Choice choose_program(const Unpacked& work, const Course& course, const Lab& lab, bool alone,
                      const std::string& file, const ProgramLines& lines) {
  if (work.files.empty()) return {};
  const fs::path root = fs::canonical(work.root);
  const Sieve sieve(work, course, lab, alone);
  std::vector<std::string> replaced;
  const auto is_ignored = [&](const fs::path& path) {
    const std::string name = path.lexically_relative(root);
    if (!sieve.passes_over(name)) return false;
    const bool is_older = work.uploads.contains(name) && !sieve.newer_than(name).empty();
    if (is_older && std::ranges::count(replaced, name) == 0) replaced.push_back(name);
    return true;
  };
  submitted::Found found;
  try {
    found = submitted::find(lab, {.solution = root / file,
                                  .root = root,
                                  .program_line = lines.own,
                                  .ignored = is_ignored,
                                  .default_line = lines.everyones});
  } catch (const InputError& error) {
    return {Choice::Kind::unclear, file, error.what()};
  }
  if (found.main.empty() && found.kind == submitted::Found::Kind::missing) return {};
  if (found.failure) {
    return {Choice::Kind::unclear, found.main.empty() ? "" : found.name,
            fmt::format("{}; {}", found.failure->message, found.failure->help)};
  }

  Choice choice{.kind = Choice::Kind::found, .file = found.name, .remark = found.note};
  const std::string marked = marked_lab(found.sources.at(found.name));
  if (!replaced.empty()) {
    choice.note =
        fmt::format("graded {}; a newer upload replaced {}", found.name, join(replaced, ", "));
  } else if (!marked.empty() && marked != lab.name && file.empty()) {
    choice.note = fmt::format("{} is marked for {}", found.name, marked);
  }
  return choice;
}

}  // namespace overlab::intake
