#pragma once

#include <optional>
#include <set>
#include <string>

#include "run/submitted/line.h"
#include "run/submitted/parts.h"
#include "run/submitted/submitted.h"

namespace overlab::submitted {

/// What can be said of each of a submission's programs. A program goes by its main file.
class Candidates {
 public:
  Candidates(const Lab& lab, const Request& request, Tree& tree, const Provided& provided);

  Paths programs_in(const Paths& files);
  /// It has main, or where the lab provides that, one of the starter's functions.
  bool starts_a_program(const fs::path& file);
  bool is_handed_in(const fs::path& file) const;
  bool is_untouched(const fs::path& file);
  bool is_in_own_folder(const fs::path& file) const;
  bool is_for_another_lab(const fs::path& file);
  bool uses_streams(const fs::path& main);
  bool is_named_by_a_recipe(const fs::path& file);
  Paths distinct(const Paths& pool);
  /// A pattern for a recipe stands for the programs in and below its folder.
  Paths matching(const Paths& all, const std::string& pattern);
  /// A path of a line is tried from the line's own folder, and then as a pattern.
  Paths named_by(const std::string& word, const fs::path& folder);
  /// The file with the program's line: the main one, its recipe, or a source whose line names it.
  fs::path line_holder(const fs::path& main);
  /// A faulty line is reported once its program is chosen.
  Line line_of(const fs::path& holder);
  bool names(const fs::path& holder, const fs::path& file);

 private:
  fs::path relative(const fs::path& file) const;
  Parts parts_of(const fs::path& main);

  const Lab& lab_;
  const Request& request_;
  Tree& tree_;
  const Provided& provided_;
  std::string starter_;
  std::set<std::string> entry_names_;  ///< where the lab provides main
  std::optional<Paths> holders_;       ///< the sources that have a line
};

}  // namespace overlab::submitted
