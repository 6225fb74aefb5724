#pragma once

#include "model/trace/operation.h"

// The trace file spells a provenance and a kind of access as flags, each in a column of its own.
namespace overlab::schema {

struct AccessRow : Access {
  bool write = false;
  bool atomic = false;
  bool inferred = false;  ///< its operation's footprint is guessed
  std::vector<std::uint64_t> mask_words;
};

/// One row can serve for many operations in turn, and then allocates only once.
struct OperationRow : Operation {
  bool declared = false;
  bool measured = false;
  std::vector<AccessRow> access_rows;

  void set(const Operation& operation) {
    Operation::operator=(operation);
    declared = is_declared();
    measured = provenance == Provenance::measured;
    access_rows.clear();
    for (const Access& access : accesses) {
      const auto mask = access.mask.words();
      access_rows.push_back({access,
                             access.writes(),
                             access.kind == AccessKind::atomic,
                             is_guessed(),
                             {mask.begin(), mask.end()}});
    }
  }

  Operation get() const {
    Operation operation = *this;
    if (declared) operation.provenance = Provenance::declared;
    if (measured) operation.provenance = Provenance::measured;
    operation.accesses.reserve(access_rows.size());
    for (const AccessRow& row : access_rows) {
      Access& access = operation.accesses.emplace_back(row);
      access.mask = RowMask(row.mask_words);
      if (row.write) access.kind = row.atomic ? AccessKind::atomic : AccessKind::write;
      if (row.inferred) operation.provenance = Provenance::guessed;
    }
    return operation;
  }
};

}  // namespace overlab::schema
