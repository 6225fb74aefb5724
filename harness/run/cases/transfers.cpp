#include "run/cases/transfers.h"

#include "capture/exact/matching.h"
#include "run/cases/replay.h"

namespace overlab::cases {
namespace {

bool can_be_followed(const Trace& trace, const Attempt& attempt) {
  return std::ranges::all_of(attempt.operations,
                             [&](Id id) { return has_whole_footprint(trace.operations[id]); });
}

}  // namespace

std::optional<Opinion> TransferChecker::on_random_inputs(const Attempt& attempt) const {
  if (trial_.rule().random_inputs == RandomInputs::no || !can_be_followed(run_.trace, attempt)) {
    return std::nullopt;
  }
  const TempDir folder(run_.folder.path());
  const Arrays arrays = arrays_of(run_.trace, flows_, ledger_, attempt);
  const Replayed replayed = replay(trial_, run_, ledger_, attempt, arrays, folder.path());
  if (replayed == Replayed::done) return ask_checker(trial_, folder.path());
  if (replayed == Replayed::impossible || !on_own_inputs(attempt).is_right()) return std::nullopt;
  return Opinion{.message =
                     "a kernel fails an assertion or traps on any inputs but the program's own, "
                     "and those may hide a mistake; take that check out of the kernel"};
}

Opinion TransferChecker::on_own_inputs(const Attempt& attempt) const {
  return on_bytes(attempt, read_from(ledger_));
}

Opinion TransferChecker::in_other_run(const Attempt& attempt, const Run& other) const {
  const Trace& trace = run_.trace;
  const std::vector<Id> twins = exact::match_calls(trace, other.trace);
  const ledger::Reader ledger(other.ledger());
  return on_bytes(attempt, [&](const Piece& piece, ledger::Part part, char* into) {
    const Operation& copy = trace.operations[piece.operation];
    if (!is_transfer(copy.kind) || twins[copy.call] == none) return false;
    const Id twin = other.trace.calls[twins[copy.call]].first_operation + piece.operation -
                    trace.calls[copy.call].first_operation;
    const std::vector<Access>& there = other.trace.operations[twin].accesses;
    const std::size_t side = part == ledger::Part::read ? 0 : 1;
    if (there.size() != 2 || there[side].size != copy.accesses[side].size) return false;
    const std::uint64_t shift = there[side].address - copy.accesses[side].address;
    return ledger.read(twin, part, {piece.bytes.begin + shift, piece.bytes.end + shift}, into);
  });
}

Opinion TransferChecker::on_bytes(const Attempt& attempt, const ReadPiece& read) const {
  const TempDir folder;
  if (!can_be_followed(run_.trace, attempt)) {
    return {.message = "the bytes of a 3D copy with gaps between its slices cannot be followed"};
  }
  if (!write_arrays(folder.path(), arrays_of(run_.trace, flows_, ledger_, attempt), read)) {
    return {.message =
                "some of the program's inputs or results were not seen: they are too large, or in "
                "managed memory that a kernel overwrites or that only a GPU ran on"};
  }
  return ask_checker(trial_, folder.path());
}

}  // namespace overlab::cases
