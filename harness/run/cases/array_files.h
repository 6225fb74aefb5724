#pragma once

#include <functional>
#include <optional>

#include "run/cases/arrays.h"

// An attempt's arrays as the files that a checker is given: up-1, up-2, ... and down-1, ...
namespace overlab::cases {

inline std::string up_file(std::size_t index) { return "up-" + std::to_string(index + 1); }
inline std::string down_file(std::size_t index) { return "down-" + std::to_string(index + 1); }

/// Gets a piece's bytes. False if they were not kept.
using ReadPiece = std::function<bool(const Piece&, ledger::Part, char* into)>;

ReadPiece read_from(const ledger::Reader& ledger);

/// Nothing if some of its bytes were not kept.
std::optional<std::string> read_array(const Array& array, ledger::Part part, const ReadPiece& read);

/// False if some of its bytes were not kept. Throws MachineError.
bool write_array(const fs::path& file, const Array& array, ledger::Part part,
                 const ReadPiece& read);

/// The same, for all of them.
bool write_arrays(const fs::path& folder, const Arrays& arrays, const ReadPiece& read);

}  // namespace overlab::cases
