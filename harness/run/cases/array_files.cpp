#include "run/cases/array_files.h"

namespace overlab::cases {

ReadPiece read_from(const ledger::Reader& ledger) {
  return [&ledger](const Piece& piece, ledger::Part part, char* into) {
    return ledger.read(piece.operation, part, piece.bytes, into);
  };
}

std::optional<std::string> read_array(const Array& array, ledger::Part part,
                                      const ReadPiece& read) {
  if (array.size > ledger::most_bytes) return std::nullopt;
  std::string bytes(array.size, '\0');
  for (const auto& [piece, offset] : array.parts) {
    if (!read(piece, part, bytes.data() + offset)) return std::nullopt;
  }
  return bytes;
}

bool write_array(const fs::path& file, const Array& array, ledger::Part part,
                 const ReadPiece& read) {
  const std::optional<std::string> bytes = read_array(array, part, read);
  if (bytes) write_file(file, *bytes);
  return bytes.has_value();
}

bool write_arrays(const fs::path& folder, const Arrays& arrays, const ReadPiece& read) {
  for (std::size_t index = 0; index < arrays.up.size(); ++index) {
    if (!write_array(folder / up_file(index), arrays.up[index], ledger::Part::read, read))
      return false;
  }
  for (std::size_t index = 0; index < arrays.down.size(); ++index) {
    if (!write_array(folder / down_file(index), arrays.down[index], ledger::Part::written, read))
      return false;
  }
  return true;
}

}  // namespace overlab::cases
