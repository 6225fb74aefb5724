#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

// How course systems name the files in a download.
namespace overlab::intake {

enum class System : std::uint8_t { plain, canvas, moodle, blackboard, gradescope };

/// Gradescope's list of who handed in which folder.
inline constexpr std::string_view metadata_file = "submission_metadata.yml";

/// What the name of a file or folder at the top of a download says.
struct Label {
  System system = System::plain;
  std::string id;  ///< Blackboard's is "Assignment_user", and Gradescope's the folder
  std::string name;
  std::string attempt;  ///< of two, the greater is the newer
  std::string file;    ///< the student's own name for it; empty for a folder that holds their files
  std::string prefix;  ///< what a file name must start with to find the student on a re-upload
  std::uint64_t file_id = 0;  ///< Canvas's, which grows with each upload
  bool late = false;
  /// Text or a link entered in the browser, or a receipt: not a file of theirs.
  bool typed = false;
};

struct TopName {
  std::string name;
  bool folder = false;
};

/// Reads the names together, because one alone can be read in two ways: Canvas puts digits and
/// underscores on both sides of its two numbers. `canvas_ids`, from the roster, may be empty.
std::vector<Label> read_labels(const std::vector<TopName>& names,
                               const std::set<std::string>& canvas_ids);

/// Whether a course system has given these to more than one student.
bool names_several_students(const std::vector<Label>& labels);

}  // namespace overlab::intake
