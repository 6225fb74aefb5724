#include "capture/exact/regions.h"

#include <algorithm>

namespace overlab::exact {
namespace {

Region part_of(Region region, std::uint64_t begin, std::uint64_t end) {
  begin = std::max(begin, region.address);
  end = std::min(end, region.end());
  region.address = begin;
  region.size = end > begin ? end - begin : 0;
  return region;
}

}  // namespace

void Regions::add(Region region) {
  if (region.size == 0) return;
  region.added = ++version_;
  for (const Region& old : current_within({region.address, region.end()})) {
    current_.remove(old.address);
    replaced_.push_back({old, version_});
    for (Region rest :
         {part_of(old, old.address, region.address), part_of(old, region.end(), old.end())}) {
      rest.added = version_;
      if (rest.size > 0) current_.add(rest);
    }
  }
  current_.add(region);
}

std::vector<Region> Regions::current_within(ByteRange range) const {
  std::vector<Region> found;
  const Region* next = current_.find(range.begin);
  if (next == nullptr) next = current_.first_from(range.begin);
  for (; next != nullptr && next->address < range.end; next = current_.first_from(next->end())) {
    found.push_back(*next);
  }
  return found;
}

std::vector<Region> Regions::within(ByteRange range, std::uint64_t version) const {
  std::vector<Region> found = current_within(range);
  for (auto old = replaced_.rbegin(); old != replaced_.rend() && old->replaced > version; ++old) {
    if (part_of(old->region, range.begin, range.end).size > 0) found.push_back(old->region);
  }
  std::erase_if(found, [&](const Region& region) { return region.added > version; });
  std::ranges::sort(found, {}, &Region::address);
  return found;
}

void Regions::forget_before(std::uint64_t version) {
  while (!replaced_.empty() && replaced_.front().replaced <= version) replaced_.pop_front();
}

}  // namespace overlab::exact
