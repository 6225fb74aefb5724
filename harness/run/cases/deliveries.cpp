#include "run/cases/deliveries.h"

#include <map>
#include <set>

namespace overlab::cases {
namespace {

/// Bytes that have come down, with no gap between them.
struct Filling {
  ByteRange bytes;
  Delivery pieces;
  std::set<Id> sites;
  Id waits_before_last = 0;
};

class DeliveryFinder {
 public:
  DeliveryFinder(const Trace& trace, const Flows& flows) : trace_(trace), flows_(flows) {}

  std::vector<Delivery> find() && {
    for (const Flow& flow : flows_) {
      for (const Piece& piece : flow.outputs) add(piece);
    }
    for (auto& [place, filling] : open_) done_.push_back(std::move(filling.pieces));
    for (Delivery& delivery : done_) std::ranges::stable_sort(delivery, {}, &Piece::operation);
    std::ranges::stable_sort(done_, {}, [](const Delivery& one) { return one.back().operation; });
    return std::move(done_);
  }

 private:
  using Place = std::pair<Id, std::uint64_t>;  ///< an allocation, and the end of a filling's bytes

  void add(const Piece& piece) {
    Filling grown{piece.bytes,
                  {piece},
                  {trace_.operations[piece.operation].site},
                  flows_[piece.operation].waits_before};
    auto next = open_.lower_bound({piece.allocation, piece.bytes.begin});
    while (next != open_.end() && next->first.first == piece.allocation &&
           next->second.bytes.begin <= piece.bytes.end) {
      Filling& earlier = next->second;
      if (starts_again(earlier, piece)) {
        done_.push_back(std::move(earlier.pieces));
      } else if (continues(earlier, piece)) {
        absorb(grown, earlier);
      } else {
        ++next;
        continue;
      }
      next = open_.erase(next);
    }
    open_[{piece.allocation, grown.bytes.end}] = std::move(grown);
  }

  /// A piece that only reaches into its neighbour, as a last one that is moved back does, is new.
  static bool starts_again(const Filling& earlier, const Piece& piece) {
    const auto holds = [](ByteRange outer, ByteRange inner) {
      return outer.begin <= inner.begin && inner.end <= outer.end;
    };
    return holds(earlier.bytes, piece.bytes) || holds(piece.bytes, earlier.bytes);
  }

  /// Two arrays may lie end to end. Another line that fills on after a wait fills the other.
  bool continues(const Filling& earlier, const Piece& piece) const {
    const bool overlaps =
        earlier.bytes.begin < piece.bytes.end && piece.bytes.begin < earlier.bytes.end;
    return overlaps || earlier.sites.contains(trace_.operations[piece.operation].site) ||
           earlier.waits_before_last == flows_[piece.operation].waits_before;
  }

  static void absorb(Filling& grown, Filling& earlier) {
    grown.bytes = {std::min(grown.bytes.begin, earlier.bytes.begin),
                   std::max(grown.bytes.end, earlier.bytes.end)};
    if (grown.pieces.size() < earlier.pieces.size()) std::swap(grown.pieces, earlier.pieces);
    grown.pieces.insert(grown.pieces.end(), earlier.pieces.begin(), earlier.pieces.end());
    grown.sites.merge(earlier.sites);
  }

  const Trace& trace_;
  const Flows& flows_;
  std::map<Place, Filling> open_;
  std::vector<Delivery> done_;
};

}  // namespace

std::vector<Delivery> find_deliveries(const Trace& trace, const Flows& flows) {
  return DeliveryFinder(trace, flows).find();
}

}  // namespace overlab::cases
