#include "sim/ptx/run/memory.h"

#include "sim/ptx/run/backup.h"
#include "sim/ptx/run/grid.h"

namespace overlab::ptx {

Memory::Memory(Grid& grid, Backup* backup) : grid_(grid), backup_(backup) {
  recent_.fill(&nothing_);
}

View& Memory::view_of(const Allocation& allocation) {
  View*& view = live_[allocation.address];
  if (view == nullptr) {
    const Bitmap blank(allocation.size);
    view = &views_.emplace_back(View{allocation, {blank, blank, blank}});
  }
  return *view;
}

View* Memory::look_up(u64 address, u64 bytes, u8 hint) {
  auto below = live_.upper_bound(address);
  if (below != live_.begin() && (--below)->second->holds(address, bytes)) {
    return recent_[hint] = below->second;
  }
  const std::optional<Allocation> allocation = grid_.allocation_near(address);
  if (!allocation) return nullptr;
  View& view = view_of(*allocation);
  return view.holds(address, bytes) ? recent_[hint] = &view : nullptr;
}

void Memory::mark_new(View& view, Access access, u64 offset, u64 bytes) {
  if (backup_ != nullptr && access == Access::write) {
    backup_->save(view, offset / Bitmap::page_bytes);
    backup_->save(view, (offset + bytes - 1) / Bitmap::page_bytes);
  }
  view.marked(access).mark(offset, bytes);
}

void Memory::forget(u64 address) {
  live_.erase(address);
  recent_.fill(&nothing_);
}

bool Memory::collides(const Memory& other) const {
  for (const auto& [address, mine] : live_) {
    const auto found = other.live_.find(address);
    if (found == other.live_.end()) continue;
    const View& theirs = *found->second;
    if (mine->marked(Access::write).overlaps(theirs.marked(Access::write)) ||
        mine->marked(Access::write).overlaps(theirs.marked(Access::read)) ||
        mine->marked(Access::read).overlaps(theirs.marked(Access::write))) {
      return true;
    }
  }
  return false;
}

bool Memory::mixes_atomics() const {
  return std::ranges::any_of(views_, [](const View& view) {
    const Bitmap& atomic = view.marked(Access::atomic);
    return atomic.overlaps(view.marked(Access::read)) ||
           atomic.overlaps(view.marked(Access::write));
  });
}

void Memory::absorb(Memory& other) {
  for (View& theirs : other.views_) {
    View& mine = view_of(theirs);
    for (std::size_t i = 0; i < mine.marks.size(); ++i) mine.marks[i].absorb(theirs.marks[i]);
  }
}

void Memory::restore(const Backup& backup) const {
  for (const View& view : views_) backup.restore(view, view.marked(Access::write));
}

std::vector<Touched> Memory::footprint() const {
  std::multimap<std::pair<u64, Access>, const View*> ordered;
  for (const View& view : views_) {
    for (const Access access : {Access::read, Access::write, Access::atomic}) {
      if (view.address < first_reserved_address && !view.marked(access).empty()) {
        ordered.insert({{view.address, access}, &view});
      }
    }
  }
  std::vector<Touched> footprint;
  for (const auto& [key, view] : ordered) {
    footprint.push_back(view->marked(key.second).touched(key.first, key.second));
  }
  return footprint;
}

}  // namespace overlab::ptx
