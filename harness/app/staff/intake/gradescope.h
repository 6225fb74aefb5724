#pragma once

#include "app/staff/intake/download.h"

// Gradescope's submission_metadata.yml, which says who handed in which folder. Both throw
// InputError.
namespace overlab::intake {

/// For before the file is unpacked.
void check_metadata_size(std::uint64_t size);

/// Gives each submitter in the metadata their newest submission folder.
void apply_gradescope_metadata(const fs::path& metadata, Download& download);

}  // namespace overlab::intake
