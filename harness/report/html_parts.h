#pragma once

#include <set>

#include "base/json.h"
#include "report/markup.h"
#include "report/subject.h"

// The parts of the page. Its words are plain HTML, which needs no script; the scripts in web/
// draw the timelines from a block of JSON and link them to the words.
namespace overlab::report {

extern const std::string_view page_style;
extern const std::string_view page_script;

/// The source that one run shows: the files that its calls and findings name.
class Listing {
 public:
  /// `run` numbers the subject within the page.
  Listing(const Subject& subject, int run);

  /// The id of the line's element; empty when it is not shown.
  std::string anchor(const std::string& file, int line) const;
  /// Marks the lines that differ, in both listings.
  void mark_changes_since(Listing& before);
  Markup render() const;

 private:
  struct File {
    std::size_t number = 0;
    std::vector<std::string> lines;
    std::set<int> active;              ///< lines that made a call, or that a finding relates to
    std::map<int, Severity> findings;  ///< the worst at each line
    bool is_compared = false;
    std::set<int> changed;  ///< lines that the other run's version lacks
    /// The earlier version's own lines, by the line that they stood above.
    std::map<int, std::vector<std::string>> removed;
  };

  File* open(const std::string& file);
  File* touch(const std::string& file, int line);
  File* earlier_version(const std::string& name, Listing& before) const;
  Markup render_line(const std::string& name, const File& file, int line) const;
  Markup render_file(const std::string& name, const File& file) const;

  const Trace& trace_;
  int run_;
  bool is_graded_;  ///< its files are shown whole
  bool is_before_ = false;
  std::string main_;
  std::map<std::string, File> files_;
};

/// One `Run` of web/model.js.
void write_run(json::Writer& out, const Subject& subject, const Listing& listing);

Markup findings_html(const Subject& subject, const Listing& listing, int run);

/// Criteria, questions and manual items.
Markup marks_html(const Result& result);
Markup phases_html(const Analysis& analysis);
Markup devices_html(const Trace& trace);
Markup chunk_curve_html(const Analysis& analysis);
Markup sweep_html(const Subject& subject);

}  // namespace overlab::report
