#include "run/submitted/selection.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/lists.h"
#include "base/text.h"
#include "judge/course/course.h"
#include "run/submitted/candidates.h"
#include "run/submitted/recipes.h"

namespace overlab::submitted {
namespace {

/// Why no program was chosen.
struct Refusal {
  Found::Kind kind;
  Failure failure;
};

[[noreturn]] void refuse(Found::Kind kind, std::string message, std::string help, Site site = {}) {
  throw Refusal{kind,
                {.kind = Failure::Kind::compile,
                 .message = std::move(message),
                 .help = std::move(help),
                 .site = std::move(site)}};
}

Line checked_line(const Lab& lab, const std::string& text) {
  Line line = parse_line(text);
  for (const ProgramCase& one : lab.rubric.program->cases) {
    if (line.arguments) lab.rubric.program->arguments_for(one, *line.arguments);
  }
  return line;
}

class Selector {
 public:
  Selector(const Lab& lab, const Request& request, Tree& tree, const Provided& provided)
      : lab_(lab),
        request_(request),
        tree_(tree),
        known_(lab, request, tree, provided),
        staffs_(checked_line(lab, request.program_line)),
        defaults_(checked_line(lab, request.default_line)) {}

  Selection select() && {
    try {
      choose();
    } catch (const Refusal& refusal) {
      chosen_.found.kind = refusal.kind;
      chosen_.found.failure = refusal.failure;
    }
    return std::move(chosen_);
  }

 private:
  void choose() {
    fs::path& main = chosen_.found.main;
    if (!staffs_.paths.empty()) {
      take_paths(staffs_.paths, tree_.folder(), {});
    } else {
      main = tree_.given_file();
      if (main.empty()) main = one_of(by_patterns(programs()));
    }

    chosen_.holder = known_.line_holder(main);
    const Line own = take_own_line();
    Line asked = staffs_;
    if (asked.paths.empty() && own.paths.empty() &&
        std::ranges::count(named_by_default(), main) > 0) {
      asked.paths = defaults_.paths;
      take_paths(asked.paths, tree_.folder(), {});
    }
    if (asked.target.empty() && own.target.empty()) asked.target = defaults_.target;
    if (asked.flags.empty() && own.flags.empty()) asked.flags = defaults_.flags;
    if (!asked.arguments && !own.arguments) asked.arguments = defaults_.arguments;
    chosen_.found.program_line = spelled(asked);

    chosen_.flags = asked.flags.empty() ? own.flags : asked.flags;
    chosen_.target = asked.target.empty() ? own.target : asked.target;
    if (chosen_.target.empty()) chosen_.target = lab_.rubric.program->target;
    chosen_.found.arguments = asked.arguments ? asked.arguments : own.arguments;
    if (chosen_.recipe.empty() && chosen_.listed.empty())
      chosen_.recipe = nearest_recipe(tree_, main);
    chosen_.found.untouched = known_.is_untouched(main);
    chosen_.found.kind = Found::Kind::found;
  }

  /// The staff's line stands in for one that is faulty.
  Line take_own_line() {
    if (chosen_.holder.empty()) return {};
    const WrittenLine written = *line_in(*tree_.text(chosen_.holder));
    const Site site{{{.file = tree_.shown(chosen_.holder), .line = written.number}}};
    Line own;
    try {
      own = checked_line(lab_, written.text);
    } catch (const InputError& error) {
      if (!request_.program_line.empty()) return {};
      refuse(Found::Kind::unclear, error.what(), how_to_write(chosen_.found.main.filename()), site);
    }
    if (staffs_.paths.empty() && !own.paths.empty())
      take_paths(own.paths, chosen_.holder.parent_path(), site);
    return own;
  }

  /// The programs that the default line names; none unless each of its paths is there.
  Paths named_by_default() {
    Paths all;
    for (const std::string& word : defaults_.paths) {
      Paths some = known_.named_by(word, tree_.folder());
      if (some.empty()) return {};
      if (some.size() == 1 && is_whole_recipe(some[0]))
        some = tree_.files_below(some[0].parent_path());
      all.insert(all.end(), some.begin(), some.end());
    }
    return known_.programs_in(all);
  }

  std::string how_to_write(const std::string& file) const {
    const auto braced = [](const std::string& name) { return " {" + name + "}"; };
    const std::string arguments = join(lab_.rubric.program->usage, "", braced);
    return fmt::format("write the line as `// {} {}{}`", line_mark, shell_word(file),
                       arguments.empty() ? "" : " --" + arguments);
  }

  /// All that the submission has. It refuses if there is none.
  Paths programs() {
    Paths all = known_.programs_in(tree_.files());
    const auto lacks_work = [&] {
      return std::ranges::all_of(all,
                                 [&](const fs::path& file) { return known_.is_untouched(file); });
    };
    if (lacks_work()) {
      tree_.open_notebooks();
      all = known_.programs_in(tree_.files());
    }
    if (lacks_work()) {  // a source is renamed to get past an upload filter
      for (const fs::path& file : tree_.files()) {
        const std::string extension = to_lower(file.extension().native());
        const bool may_be_code = extension == ".txt" || extension == ".cuda" || extension.empty();
        if (may_be_code && known_.starts_a_program(file) && tree_.outline(file).has_kernels &&
            known_.is_handed_in(file)) {
          all.push_back(file);
        }
      }
    }
    if (!all.empty()) return all;
    const Paths sources = those(tree_.files(), [&](const fs::path& file) {
      return is_source(file) && tree_.text(file) != nullptr && known_.is_handed_in(file);
    });
    if (sources.empty()) {
      refuse(Found::Kind::missing, "there is no source file",
             "hand in the program's .cu file, and the headers that it includes");
    }
    // The compiler has the last word on a lone source: a macro may spell main.
    if (sources.size() == 1) return sources;
    chosen_.found.main = sources[0];
    refuse(Found::Kind::missing, fmt::format("none of {} has main", listed(sources)),
           "this lab takes a whole program; hand in the file with main too");
  }

  /// By the lab's folder, a student's line, and then the rubric's patterns.
  Paths by_patterns(Paths all) {
    const auto is_edited = [&](const fs::path& file) { return !known_.is_untouched(file); };
    // A workspace has a folder for each lab. Work that lies outside them still counts.
    prefer(all,
           [&](const fs::path& file) { return known_.is_in_own_folder(file) && is_edited(file); });
    prefer(all, [&](const fs::path& file) { return !known_.is_for_another_lab(file); });
    if (const Paths told =
            those(all, [&](const fs::path& one) { return !known_.line_holder(one).empty(); });
        std::ranges::any_of(told, is_edited)) {
      return told;
    }
    if (Paths some = named_by_default(); std::ranges::any_of(some, is_edited)) return some;
    const std::vector<std::string>& patterns = lab_.rubric.program->sources;
    for (const std::string& pattern : patterns) {
      if (Paths some = known_.matching(all, pattern); std::ranges::any_of(some, is_edited))
        return some;
    }
    const Paths edited = those(all, is_edited);
    if (patterns.empty() || edited.size() <= 1) return all;
    chosen_.found.main = edited[0];
    refuse(Found::Kind::unclear,
           fmt::format("no program is named as this lab asks ({}); there are {}",
                       join(patterns, " or "), listed(edited)),
           how_to_tell(edited[0]));
  }

  /// Whether the target that is asked for is built from the file.
  bool is_of_the_target(const fs::path& file) {
    std::string target = staffs_.target;
    if (target.empty()) target = known_.line_of(known_.line_holder(file)).target;
    if (target.empty()) target = defaults_.target;
    if (target.empty()) target = lab_.rubric.program->target;
    const fs::path recipe = nearest_recipe(tree_, file);
    if (target.empty() || recipe.empty()) return false;
    const std::string rule = rule_for(target, commands_in(*tree_.text(recipe)));
    return file.stem() == fs::path(target).stem() || has_word(rule, file.stem().native());
  }

  /// By what plainly tells them apart. It refuses if several are left.
  fs::path one_of(Paths pool) {
    if (std::ranges::count(pool, tree_.given_file()) > 0) return tree_.given_file();
    prefer(pool, [&](const fs::path& file) { return !known_.is_untouched(file); });
    prefer(pool,
           [&](const fs::path& file) { return known_.names(known_.line_holder(file), file); });
    prefer(pool, [&](const fs::path& file) { return is_of_the_target(file); });
    prefer(pool, [&](const fs::path& file) { return !tree_.outline(file).main_is_conditional; });
    if (pool.size() > 1) pool = known_.distinct(pool);
    if (pool.size() == 1) return pool[0];
    const Paths rivals = pool;

    const auto is_marked = [&](const fs::path& file) {
      return marked_lab(*tree_.text(file)) == lab_.name;
    };
    const Paths streamed =
        those(pool, [&](const fs::path& file) { return known_.uses_streams(file); });
    // Where the marked program has no streams and another has, nothing is plain.
    const bool signs_agree = streamed.empty() || std::ranges::none_of(pool, is_marked) ||
                             std::ranges::any_of(streamed, is_marked);
    if (signs_agree) {
      if (!streamed.empty()) pool = streamed;
      prefer(pool, is_marked);
      const bool side_by_side = std::ranges::all_of(
          pool, [&](const fs::path& file) { return file.parent_path() == pool[0].parent_path(); });
      // One exercise's Makefile says nothing about another's.
      if (side_by_side)
        prefer(pool, [&](const fs::path& file) { return known_.is_named_by_a_recipe(file); });
    }
    if (pool.size() == 1) {
      const Paths others = those(rivals, [&](const fs::path& file) { return file != pool[0]; });
      chosen_.found.note = fmt::format("graded {}, not {}", tree_.shown(pool[0]), listed(others));
      return pool[0];
    }
    chosen_.found.main = pool[0];
    refuse(Found::Kind::unclear, "more than one program could be the solution: " + listed(pool),
           how_to_tell(pool[0]));
  }

  std::string how_to_tell(const fs::path& example) const {
    return fmt::format("say which with a comment in its file, such as `// {} {}`", line_mark,
                       shell_word(example.filename()));
  }

  std::string listed(Paths files) const {
    constexpr std::size_t most = 6;
    const std::size_t more = files.size() - std::min(most, files.size());
    files.resize(files.size() - more);
    return join(files, ", ", [&](const fs::path& file) { return tree_.shown(file); }) +
           (more > 0 ? fmt::format(" and {} more", more) : "");
  }

  void take_paths(const std::vector<std::string>& words, const fs::path& folder, const Site& site) {
    fs::path& main = chosen_.found.main;
    Paths named;
    for (const std::string& word : words) {
      const Paths some = known_.named_by(word, folder);
      // The file that holds the line may have been renamed since, as an upload does.
      if (some.empty() && !main.empty() && words.size() == 1 && is_source(word)) return;
      if (some.empty()) {
        refuse(Found::Kind::unclear,
               fmt::format("the program's line names {}, but no file is called that", word),
               how_to_write("FILE"), site);
      }
      named.insert(named.end(), some.begin(), some.end());
    }
    const bool is_recipe = named.size() == 1 && is_whole_recipe(named[0]);
    if (is_recipe) chosen_.recipe = named[0];
    if (is_recipe) named = tree_.files_below(named[0].parent_path());

    Paths mains = named.size() == 1 && !is_recipe ? named : known_.programs_in(named);
    // The same goes for a file that was handed in again, beside its earlier self.
    if (!main.empty() && (std::ranges::count(mains, main) > 0 ||
                          (mains.size() == 1 && line_in(*tree_.text(mains[0]))))) {
      mains = {main};
    }
    if (mains.empty()) {
      refuse(Found::Kind::unclear,
             fmt::format("the program's line names {}, where no file has main", join(words, " ")),
             how_to_write("FILE"), site);
    }
    const fs::path chosen = one_of(mains);
    main = chosen;
    if (words.size() == 1) return;
    chosen_.listed = {main};
    for (const fs::path& file : named) {
      if (is_source(file) && tree_.text(file) != nullptr && !known_.starts_a_program(file))
        chosen_.listed.push_back(file);
    }
  }

  const Lab& lab_;
  const Request& request_;
  Tree& tree_;
  Candidates known_;
  Line staffs_;
  Line defaults_;
  Selection chosen_;
};

}  // namespace

void check_line(const Lab& lab, const std::string& line) { checked_line(lab, line); }

Selection select(const Lab& lab, const Request& request, Tree& tree, const Provided& provided) {
  return Selector(lab, request, tree, provided).select();
}

}  // namespace overlab::submitted
