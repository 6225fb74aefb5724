#include "capture/exact/footprints.h"

#include "capture/record/state.h"

namespace overlab::exact {

void Footprints::add_ring(Ring& ring) {
  const std::lock_guard lock(mutex_);
  rings_.emplace_back(ring);
}

void Footprints::add_allocation(std::uint64_t address, std::uint64_t size, Memory memory) {
  const std::lock_guard lock(mutex_);
  regions_.add({address, size, memory});
  regions_.forget_before(expected_.empty() ? regions_.version()
                                           : expected_.begin()->second.version);
}

void Footprints::add_variable(Variable variable, Memory memory, bool constant) {
  const std::lock_guard lock(mutex_);
  regions_.add({variable.address, variable.size, memory, static_cast<Id>(variables_.size())});
  const auto trace = recorder_.lock();
  recorder_.state().memory.add(
      {variable.address, variable.size, memory, recorder_.current_device()}, true);
  variables_.push_back({std::move(variable), constant});
}

void Footprints::copy_variable(std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  for (const Region& region : regions_.within({address, address + 1}, regions_.version())) {
    if (region.variable == none) continue;
    use_variable(region.variable);
    if (variables_[region.variable].constant) {
      add_limit(
          "Kernels' reads of __constant__ variables, which a GPU does not show. The simulator "
          "does: use `overlab run --backend sim`.");
    }
  }
}

unsigned Footprints::expect(Tag first, std::vector<Id> operations) {
  const std::lock_guard lock(mutex_);
  expected_[++collections_] = {first, std::move(operations), regions_.version()};
  return collections_;
}

void Footprints::cancel(unsigned collection) {
  const std::lock_guard lock(mutex_);
  expected_.erase(collection);
}

bool Footprints::read() {
  const std::lock_guard lock(mutex_);
  for (RingReader& ring : rings_) {
    for (Collection& collection : ring.read()) finish(std::move(collection));
  }
  return !expected_.empty();
}

void Footprints::finish(Collection collection) {
  const auto found = expected_.extract(collection.number);
  if (!found) return;
  const auto& [first, operations, version] = found.mapped();
  for (const Tag tag : collection.whole) {
    const Id operation = tag - first < operations.size() ? operations[tag - first] : none;
    if (operation == none) continue;
    Footprint footprint = footprint_of(std::move(collection.pages[tag]), regions_, version);
    for (const Id variable : footprint.variables) use_variable(variable);
    if (footprint.wrote_elsewhere) {
      add_limit(
          "Races in memory that no recorded call allocated, such as the device's heap. Some "
          "kernels wrote there.");
    }
    recorder_.set_footprint(operation, std::move(footprint.accesses));
  }
}

void Footprints::use_variable(Id id) {
  KnownVariable& known = variables_[id];
  if (!known.in_trace) recorder_.lock()->variables.push_back(known.variable);
  known.in_trace = true;
}

void Footprints::add_limit(const std::string& sentence) {
  const auto trace = recorder_.lock();
  recorder_.state().rows.add_limit(sentence);
}

}  // namespace overlab::exact
