#pragma once

#include "batch/intake/download.h"

namespace overlab::intake {

/// A submission laid out in a folder of ours, with the archives in it opened. It has only plain
/// files, so nothing that is read from it can lie outside.
struct Unpacked {
  fs::path root;
  std::vector<std::string> files;  ///< relative to the root
  std::vector<FileNote> unread;
  std::string refusal;
};

/// `scratch` is an empty folder. Throws MachineError only.
Unpacked unpack(const Submission& submission, const fs::path& scratch);

}  // namespace overlab::intake
