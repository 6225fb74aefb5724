#include "run/submitted/candidates.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
#include "base/lists.h"
#include "base/sandbox/view.h"
#include "base/text.h"
#include "judge/course/course.h"
#include "run/submitted/recipes.h"

namespace overlab::submitted {
namespace {

std::string only_signs(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return letter <= ' ' || letter >= 0x80; });
  return text;
}

/// A clone of a handout has overlab's own source, with examples and tests.
bool is_overlabs_own(const fs::path& folder, const fs::path& relative) {
  fs::path above = folder;
  for (const fs::path& part : relative.parent_path()) {
    const bool may_be = part == "harness" || part == "examples" || part == "bench" ||
                        part == "tests" || part == "templates";
    if (may_be && fs::is_directory(above / "harness/run/lab_api")) return true;
    above /= part;
  }
  return false;
}

}  // namespace

Candidates::Candidates(const Lab& lab, const Request& request, Tree& tree, const Provided& provided)
    : lab_(lab), request_(request), tree_(tree), provided_(provided) {
  const std::string starter = decode_text(read_if_there(lab.starter()));
  starter_ = only_signs(starter);
  for (const auto& [name, bytes] : provided) {
    if (is_source(name) && outline_of(decode_text(bytes)).has_main)
      entry_names_ = outline_of(starter).defined;
  }
}

Paths Candidates::programs_in(const Paths& files) {
  return those(files, [&](const fs::path& file) {
    return is_source(file) && starts_a_program(file) && is_handed_in(file);
  });
}

bool Candidates::starts_a_program(const fs::path& file) {
  if (tree_.text(file) == nullptr) return false;
  if (entry_names_.empty())
    return contains(*tree_.text(file), "main") && tree_.outline(file).has_main;
  return std::ranges::any_of(entry_names_, [&](const std::string& name) {
    return tree_.outline(file).defined.contains(name);
  });
}

bool Candidates::is_handed_in(const fs::path& file) const {
  const auto is_it = [&](const auto& one) { return one.first.filename() == file.filename(); };
  return std::ranges::none_of(provided_, is_it) &&
         !is_overlabs_own(tree_.folder(), relative(file)) &&
         !contains('/' + relative(file).string(), "/reference/" + lab_.folder + '/') &&
         !(request_.ignored && request_.ignored(file));
}

bool Candidates::is_untouched(const fs::path& file) {
  return only_signs(*tree_.text(file)) == starter_;
}

bool Candidates::is_in_own_folder(const fs::path& file) const {
  return std::ranges::count(relative(file), fs::path(lab_.folder)) > 0;
}

bool Candidates::is_for_another_lab(const fs::path& file) {
  const std::string marked = marked_lab(*tree_.text(file));
  return !marked.empty() && marked != lab_.name && !is_in_own_folder(file);
}

bool Candidates::uses_streams(const fs::path& main) {
  const Parts parts = parts_of(main);
  // A header that all the programs share tells nothing.
  return std::ranges::any_of(parts.sources(), [&](const fs::path& file) {
    return !parts.is_provided(file) && tree_.outline(file).uses_streams;
  });
}

bool Candidates::is_named_by_a_recipe(const fs::path& file) {
  const fs::path recipe = nearest_recipe(tree_, file);
  return !recipe.empty() && has_word(commands_in(*tree_.text(recipe)), file.stem().native());
}

Paths Candidates::distinct(const Paths& pool) {
  std::set<std::multiset<std::string>> seen;
  Paths kept;
  for (const fs::path& main : pool) {
    const Parts parts = parts_of(main);
    std::multiset<std::string> texts;
    for (const fs::path& file : parts.files()) texts.insert(*tree_.text(file));
    if (seen.insert(texts).second) kept.push_back(main);
  }
  return kept;
}

Paths Candidates::matching(const Paths& all, const std::string& pattern) {
  const Paths recipes = those(tree_.files(), [&](const fs::path& file) {
    return is_whole_recipe(file) && matches(pattern, relative(file));
  });
  return those(all, [&](const fs::path& file) {
    return matches(pattern, relative(file)) ||
           std::ranges::any_of(recipes, [&](const fs::path& recipe) {
             return sandbox::holds(recipe.parent_path(), file);
           });
  });
}

Paths Candidates::named_by(const std::string& word, const fs::path& folder) {
  for (const fs::path& start : {folder, request_.root.empty() ? fs::current_path() : folder}) {
    fs::path path = (start / word).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    if (tree_.text(path) != nullptr) return {path};
    if (Paths below = sandbox::holds(tree_.folder(), path) ? tree_.files_below(path) : Paths();
        !below.empty()) {
      return below;
    }
  }
  return those(tree_.files(), [&](const fs::path& file) {
    return matches(word, relative(file)) && tree_.text(file) != nullptr;
  });
}

fs::path Candidates::line_holder(const fs::path& main) {
  for (const fs::path& file : {main, nearest_recipe(tree_, main)}) {
    if (!file.empty() && line_in(*tree_.text(file))) return file;
  }
  if (!holders_) {
    holders_ = those(tree_.files(), [&](const fs::path& file) {
      return is_source(file) && tree_.text(file) != nullptr && line_in(*tree_.text(file));
    });
  }
  const auto found =
      std::ranges::find_if(*holders_, [&](const fs::path& file) { return names(file, main); });
  return found == holders_->end() ? fs::path() : *found;
}

Line Candidates::line_of(const fs::path& holder) {
  try {
    return holder.empty() ? Line() : parse_line(line_in(*tree_.text(holder))->text);
  } catch (const InputError&) {
    return {};
  }
}

bool Candidates::names(const fs::path& holder, const fs::path& file) {
  return std::ranges::any_of(line_of(holder).paths, [&](const std::string& word) {
    return (holder.parent_path() / word).lexically_normal() == file;
  });
}

fs::path Candidates::relative(const fs::path& file) const {
  return file.lexically_relative(tree_.folder());
}

Parts Candidates::parts_of(const fs::path& main) {
  Parts parts(tree_, provided_, main.parent_path());
  parts.add_source(main);
  parts.add_companions();
  return parts;
}

}  // namespace overlab::submitted
