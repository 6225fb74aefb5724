#include "run/cases/arrays.h"

#include <map>

#include "model/range_map.h"

namespace overlab::cases {
namespace {

/// A pageable variable as small as this may well take one result after another.
constexpr std::uint64_t largest_scalar = 4096;

/// Tells a staging buffer, whose bytes are new at each use, from a forgotten offset.
class StagingFinder {
 public:
  StagingFinder(const Trace& trace, const Flows& flows, const ledger::Reader& ledger,
                const Attempt& attempt)
      : trace_(trace), flows_(flows), ledger_(ledger) {
    model::RangeMap<Id> counted_for;  // the allocation's call, plus one
    for (const std::vector<Piece>* pieces : {&attempt.inputs, &attempt.outputs}) {
      for (const Piece& piece : *pieces) {
        counted_for.visit(piece.bytes, [&](ByteRange run, Id& counted) {
          if (std::exchange(counted, piece.allocation + 1) == piece.allocation + 1) return;
          touched_[piece.allocation] += run.size();
        });
      }
    }
  }

  /// The sites whose pieces are staged.
  std::set<Id> among_inputs(const std::vector<Piece>& inputs) const {
    return find(inputs, [&](const Reuse& reuse) {
      return differ(*reuse.earlier, *reuse.later) || (reuse.waited && fills_its_buffer(reuse));
    });
  }

  std::set<Id> among_outputs(const std::vector<Piece>& outputs, bool inputs_are_staged) const {
    return find(outputs, [&](const Reuse& reuse) {
      const Piece& piece = *reuse.later;
      const bool is_scalar = piece.allocation == none && piece.bytes.size() <= largest_scalar;
      return reuse.waited && (fills_its_buffer(reuse) || is_scalar ||
                              (piece.allocation == none && inputs_are_staged));
    });
  }

 private:
  /// A piece that starts where an earlier one did.
  struct Reuse {
    const Piece* earlier = nullptr;
    const Piece* later = nullptr;
    bool waited = false;      ///< the same line came back after the host had waited
    std::uint64_t piled = 0;  ///< the bytes of all that do so in this allocation
  };

  Id site_of(const Piece& piece) const { return trace_.operations[piece.operation].site; }

  std::set<Id> find(const std::vector<Piece>& pieces, const auto& is_staging) const {
    std::map<std::pair<Id, std::uint64_t>, const Piece*> last_at;
    std::map<Id, std::uint64_t> piled;
    std::vector<Reuse> reuses;
    for (const Piece& piece : pieces) {
      const Piece* earlier = std::exchange(last_at[{piece.allocation, piece.bytes.begin}], &piece);
      if (earlier == nullptr || earlier->operation == piece.operation) continue;
      const bool waited =
          flows_[earlier->operation].waits_before < flows_[piece.operation].waits_before;
      reuses.push_back({earlier, &piece, waited && site_of(*earlier) == site_of(piece)});
      piled[piece.allocation] += piece.bytes.size();
    }
    std::set<Id> sites;
    for (Reuse& reuse : reuses) {
      reuse.piled = piled[reuse.later->allocation];
      const Id site = site_of(*reuse.later);
      if (!sites.contains(site) && is_staging(reuse)) {
        sites.insert({site, site_of(*reuse.earlier)});
      }
    }
    return sites;
  }

  /// A buffer that has room to spare for the pieces that were piled in it is no staging buffer.
  bool fills_its_buffer(const Reuse& reuse) const {
    const Id allocation = reuse.later->allocation;
    if (allocation == none) return false;
    const std::uint64_t size = trace_.calls[allocation].size;
    return 2 * (size - std::min(size, touched_.at(allocation))) < reuse.piled;
  }

  bool differ(const Piece& one, const Piece& other) const {
    const ByteRange both{one.bytes.begin, std::min(one.bytes.end, other.bytes.end)};
    std::string first(both.size(), '\0');
    std::string second(both.size(), '\0');
    return ledger_.read(one.operation, ledger::Part::read, both, first.data()) &&
           ledger_.read(other.operation, ledger::Part::read, both, second.data()) &&
           first != second;
  }

  const Trace& trace_;
  const Flows& flows_;
  const ledger::Reader& ledger_;
  std::map<Id, std::uint64_t> touched_;  ///< by allocation
};

std::vector<Array> side_by_side(std::vector<Piece> pieces) {
  std::ranges::stable_sort(
      pieces, {}, [](const Piece& one) { return std::pair(one.allocation, one.bytes.begin); });
  std::vector<Array> arrays;
  const Piece* first = nullptr;
  for (const Piece& piece : pieces) {
    if (first == nullptr || first->allocation != piece.allocation ||
        piece.bytes.begin > first->bytes.begin + arrays.back().size) {
      first = &piece;
      arrays.emplace_back();
    }
    Array& array = arrays.back();
    array.parts.push_back({piece, piece.bytes.begin - first->bytes.begin});
    array.size = std::max(array.size, piece.bytes.end - first->bytes.begin);
  }
  return arrays;
}

std::vector<Array> assemble(const Trace& trace, const std::vector<Piece>& pieces,
                            const std::set<Id>& staged_sites) {
  const auto site_of = [&](const Piece& piece) { return trace.operations[piece.operation].site; };
  std::vector<Piece> lone;
  std::vector<Piece> direct;
  for (const Piece& piece : pieces) {
    (staged_sites.contains(site_of(piece)) ? lone : direct).push_back(piece);
  }
  std::vector<Array> arrays;
  for (Array& array : side_by_side(std::move(direct))) {
    // One kernel reads several arrays from its one line.
    const Piece& first = array.parts.front().piece;
    if (array.parts.size() == 1 &&
        trace.operations[first.operation].kind != OperationKind::kernel) {
      lone.push_back(first);
    } else {
      arrays.push_back(std::move(array));
    }
  }

  std::ranges::stable_sort(lone, {}, &Piece::operation);
  std::map<Id, Array> by_site;
  for (const Piece& piece : lone) {
    Array& array = by_site[site_of(piece)];
    array.parts.push_back({piece, std::exchange(array.size, array.size + piece.bytes.size())});
  }
  for (auto& [site, array] : by_site) arrays.push_back(std::move(array));

  const auto operation_of = [](const Array::Part& part) { return part.piece.operation; };
  for (Array& array : arrays) std::ranges::stable_sort(array.parts, {}, operation_of);
  std::ranges::stable_sort(arrays, {},
                           [&](const Array& array) { return operation_of(array.parts.front()); });
  return arrays;
}

}  // namespace

Arrays arrays_of(const Trace& trace, const Flows& flows, const ledger::Reader& ledger,
                 const Attempt& attempt) {
  const StagingFinder staging(trace, flows, ledger, attempt);
  const std::set<Id> staged_inputs = staging.among_inputs(attempt.inputs);
  const std::set<Id> staged_outputs =
      staging.among_outputs(attempt.outputs, !staged_inputs.empty());
  return {assemble(trace, attempt.inputs, staged_inputs),
          assemble(trace, attempt.outputs, staged_outputs)};
}

}  // namespace overlab::cases
