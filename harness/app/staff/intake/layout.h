#pragma once

#include "app/staff/intake/download.h"
#include "app/staff/intake/source.h"

// Where in a download the students are: at its top, inside folders that only wrap them, or in a
// folder for each section or lab.
namespace overlab::intake {

/// A file or folder that is one student's, or nobody's.
struct Top : TopName {
  Label label;
  std::string parent;                ///< the folder that it lies in; empty or ending in a slash
  std::string lab_folder;            ///< its name, if that tells a student's files apart
  std::vector<std::size_t> entries;  ///< those of the source that are it or lie in it
};

/// If the download is one student's work, all of it is labelled with `name`, the download's own.
std::vector<Top> find_tops(const Source& source, const std::string& name, const Course& course,
                           const DownloadOptions& options);

}  // namespace overlab::intake
