#include "run/submitted/recipes.h"

#include <algorithm>
#include <cctype>

#include "base/sandbox/view.h"
#include "base/text.h"
#include "run/project/mirror.h"
#include "run/project/project.h"

namespace overlab::submitted {
namespace {

/// `source` is relative to the recipe.
bool may_build(const std::string& commands, bool is_cmake, const fs::path& source) {
  const std::string extension = source.extension();
  const bool takes_any = contains(commands, "*" + extension) || contains(commands, "%" + extension);
  if (source.has_parent_path()) {
    return has_word(commands, source.filename().native()) ||
           (takes_any && has_word(commands, source.begin()->native()));
  }
  return takes_any || has_word(commands, source.stem().native()) ||
         (!is_cmake && (has_word(commands, "include") || contains(commands, "$@" + extension)));
}

struct Rule {
  std::string target;
  std::string text;  ///< its prerequisites and its commands
};

std::vector<Rule> rules_in(const std::string& commands) {
  std::vector<Rule> rules;
  for (const std::string& line : split(commands, '\n')) {
    const std::size_t colon = line.find(':');
    if (line.starts_with('\t') && !rules.empty()) {
      rules.back().text += line;
    } else if (colon != line.npos && !contains(line, "=")) {
      rules.push_back({std::string(trim(line.substr(0, colon))), line.substr(colon + 1)});
    }
  }
  return rules;
}

}  // namespace

bool is_whole_recipe(const fs::path& file) {
  return project::is_recipe_name(file) &&
         (!file.has_extension() || file.filename() == "CMakeLists.txt");
}

fs::path recipe_of_folder(Tree& tree, const fs::path& folder) {
  for (const char* name : {"GNUmakefile", "makefile", "Makefile", "CMakeLists.txt"}) {
    const std::string* text = tree.text(folder / name);
    if (text != nullptr && !text->starts_with("# CMAKE generated")) return folder / name;
  }
  return {};
}

fs::path nearest_recipe(Tree& tree, const fs::path& file) {
  fs::path found;
  for (fs::path folder = file.parent_path(); sandbox::holds(tree.folder(), folder);
       folder = folder.parent_path()) {
    if (const fs::path recipe = recipe_of_folder(tree, folder); !recipe.empty()) {
      const std::string commands = commands_in(*tree.text(recipe));
      const bool is_cmake = recipe.has_extension();
      if (found.empty() ? may_build(commands, is_cmake, file.lexically_relative(folder)) : is_cmake)
        found = recipe;
      // A CMakeLists.txt with no project of its own is a part of one further up.
      if (found == recipe && (!is_cmake || has_word(to_lower(commands), "project"))) break;
    }
    if (folder == folder.root_path()) break;
  }
  return found;
}

std::string commands_in(const std::string& text) {
  return join(split(replace_all(text, "\\\n", " "), '\n'), "\n",
              [](const std::string& line) { return line.substr(0, line.find('#')); });
}

bool has_word(std::string_view text, std::string_view word) {
  const auto continues = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) {
    if (!continues(at - 1) && !continues(at + word.size())) return true;
  }
  return false;
}

std::string rule_for(const std::string& target, const std::string& commands) {
  if (const std::size_t at = commands.find("add_executable(" + target + ' '); at != commands.npos)
    return commands.substr(at, commands.find(')', at) - at);
  const std::vector<Rule> rules = rules_in(commands);
  const auto found = std::ranges::find(rules, target, &Rule::target);
  return found == rules.end() ? "" : found->text;
}

std::string target_from(const fs::path& source, const std::string& commands) {
  for (const auto& [target, text] : rules_in(commands)) {
    const bool is_a_program = !target.empty() && target == project::plain_name(target) &&
                              !target.starts_with('.') && !target.ends_with(".o");
    if (is_a_program && (target == source.stem() || has_word(text, source.filename().native()) ||
                         (target != "clean" && has_word(text, source.stem().string() + ".o")))) {
      return target;
    }
  }
  return "";
}

}  // namespace overlab::submitted
