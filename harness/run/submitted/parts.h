#pragma once

#include <map>
#include <set>
#include <string>

#include "judge/course/lab.h"
#include "run/submitted/tree.h"

// Which files make up the program that has a given main file.
namespace overlab::submitted {

/// The lab's provided files, by their paths in its folder.
using Provided = std::map<fs::path, std::string>;

Provided read_provided(const Lab& lab);

class Parts {
 public:
  /// The provided files replace the student's copies as they are met, and are put in `home`.
  Parts(Tree& tree, const Provided& provided, fs::path home);

  /// Adds a file and all that it includes.
  void add(const fs::path& file);
  /// The same, for one that is compiled.
  void add_source(const fs::path& file);
  /// Adds the sources that define what those so far only declare.
  void add_companions();
  /// Adds the code in a recipe's folder, and the other files that the recipes there name.
  void add_recipe(const fs::path& recipe);

  const Paths& sources() const { return sources_; }
  const std::set<fs::path>& files() const { return files_; }
  bool is_provided(const fs::path& file) const { return provided_files_.contains(file); }
  /// The file for each include that the compiler would not find alone, by where it should be. A
  /// relative place is on the include path.
  const std::map<fs::path, fs::path>& strays() const { return strays_; }
  /// The folder that holds every file, and every folder that a path with ".." passes through.
  const fs::path& top() const { return top_; }

 private:
  bool exists(const fs::path& file);
  void follow(const fs::path& from, const std::string& name, bool quoted);
  void add_named_by(const fs::path& recipe);
  void reach(const fs::path& folder, const fs::path& way);
  Paths definers_of(const std::string& name);

  Tree& tree_;
  const Provided& provided_;
  fs::path home_;
  fs::path top_;
  Paths sources_;
  std::set<fs::path> files_;
  std::set<fs::path> provided_files_;
  std::map<fs::path, fs::path> strays_;
  std::size_t bytes_ = 0;
};

}  // namespace overlab::submitted
