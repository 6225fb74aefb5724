#pragma once

#include <map>

#include "app/staff/intake/download.h"

namespace overlab::intake {

/// A submission laid out in a folder of ours, with the archives and notebooks in it opened. It
/// has only plain files, so nothing that is read from it can lie outside.
struct Unpacked {
  fs::path root;
  std::vector<std::string> files;  ///< relative to the root
  std::vector<FileNote> unread;
  std::string refusal;
  std::map<std::string, Uploaded> uploads;            ///< by file: what it came in
  std::map<std::string, std::string> overwritten_by;  ///< by file: a later cell's, in a notebook

  /// Whether the one file is known to be a later version of the other.
  bool replaces(const std::string& newer, const std::string& older) const;
};

/// The folder that a file lies in for its owner: that of the notebook, if a cell wrote it.
fs::path folder_around(const std::string& file);

/// `scratch` is an empty folder. Throws MachineError only.
Unpacked unpack(const Submission& submission, const fs::path& scratch);

}  // namespace overlab::intake
