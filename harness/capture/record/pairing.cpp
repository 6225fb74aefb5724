#include "capture/record/pairing.h"

namespace overlab::record {
namespace {

/// The nodes that nothing follows, the last made first.
std::vector<Id> exits_of(const Shape& shape) {
  std::vector<bool> followed(shape.size());
  for (const std::vector<Id>& after : shape) {
    for (const Id earlier : after) followed[earlier] = true;
  }
  std::vector<Id> exits;
  for (Id id = shape.size(); id-- > 0;) {
    if (!followed[id]) exits.push_back(id);
  }
  return exits;
}

}  // namespace

Pairing pair_nodes(const Shape& old, const Shape& newer) {
  const std::vector<Id> old_exits = exits_of(old);
  const std::vector<Id> exits = exits_of(newer);
  if (old.size() != newer.size() || exits.size() < old_exits.size()) return {};
  if (exits.size() > old_exits.size()) return {.differs_at = exits[old_exits.size()]};

  std::vector<std::pair<Id, Id>> pairs;
  std::vector<Id> partners(newer.size(), none);
  std::vector<bool> taken(old.size());
  const auto pair = [&](Id node, Id place) {
    if (partners[node] != none || taken[place]) return partners[node] == place;
    partners[node] = place;
    taken[place] = true;
    pairs.emplace_back(node, place);
    return true;
  };
  for (std::size_t i = 0; i < exits.size(); ++i) pair(exits[i], old_exits[i]);
  for (std::size_t next = 0; next < pairs.size(); ++next) {  // it grows meanwhile
    const auto [node, place] = pairs[next];
    if (newer[node].size() != old[place].size()) return {.differs_at = node};
    for (std::size_t i = 0; i < newer[node].size(); ++i) {
      const Id earlier = newer[node][i];
      if (!pair(earlier, old[place][i])) return {.differs_at = node, .differs_from = earlier};
    }
  }
  return {.same_shape = pairs.size() == newer.size(), .pairs = pairs};
}

}  // namespace overlab::record
