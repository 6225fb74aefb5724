#include "sim/runtime/variables.h"

#include <algorithm>
#include <cstring>

#include "base/demangle.h"
#include "capture/record/state.h"
#include "sim/runtime/host_thread.h"
#include "sim/runtime/refusal.h"

namespace overlab::sim {
namespace {

std::size_t index_of(const ptx::Module& module, const std::string& name) {
  const std::vector<ptx::Variable>& all = module.variables();
  return std::ranges::find(all, name, &ptx::Variable::name) - all.begin();
}

}  // namespace

const std::vector<std::uint64_t>& Variables::addresses(Binary& binary, int device) {
  const auto known = addresses_.find({&binary, device});
  if (known != addresses_.end()) return known->second;

  const ptx::Module& module = binary.module();
  std::vector<std::uint64_t> placed;
  for (const ptx::Variable& variable : module.variables())
    placed.push_back(place(variable, device));
  for (const auto& [name, pointer] : binary.managed) {
    const std::size_t index = index_of(module, name);
    if (index < placed.size()) *pointer = reinterpret_cast<void*>(placed[index]);
  }
  const std::vector<std::uint64_t>& kept = addresses_[{&binary, device}] = std::move(placed);
  initialise(binary, device);
  return kept;
}

const Block& Variables::find(const void* symbol) {
  const int device = this_thread().device;
  std::uint64_t address = record::address_of(symbol);
  if (const auto [binary, name] = Registry::instance().variable(symbol); binary != nullptr) {
    const std::vector<std::uint64_t>& all = addresses(*binary, device);
    const std::size_t index = index_of(binary->module(), name);
    require(index < all.size(), cudaErrorInvalidSymbol);
    address = all[index];
  } else {
    const auto variable = placed_.find(address);
    require(variable != placed_.end() && managed_.contains(variable->second),
            cudaErrorInvalidSymbol);
  }
  const Block& block = *memory_.find(address);

  // So that the recorder gives a copy the same addresses as a kernel's footprint has.
  const record::Recorder::Locked trace = recorder_.lock();
  recorder_.state().memory.add_symbol(symbol, block.address, block.size, device);
  return block;
}

std::string Variables::name_at(std::uint64_t address) const {
  const auto found = placed_.find(address);
  return found == placed_.end() ? "" : demangled(found->second->name);
}

void Variables::reset(int device) {
  for (const auto& [where, placed] : addresses_) {
    if (where.second == device) initialise(*where.first, device);
  }
}

std::uint64_t Variables::place(const ptx::Variable& variable, int device) {
  if (managed_.contains(&variable)) return managed_[&variable];
  const bool managed = variable.space == ptx::Variable::Space::managed;
  Block block{.size = variable.size,
              .memory = managed ? Memory::managed : Memory::device,
              .origin = Block::Origin::variable,
              .device = device};
  block.address = memory_.reserve(block);
  memory_.add(block);
  placed_[block.address] = &variable;
  recorder_.add_variable(demangled(variable.name),
                         {block.address, block.size, block.memory, static_cast<Id>(device)});
  if (managed) managed_[&variable] = block.address;
  return block.address;
}

void Variables::initialise(Binary& binary, int device) {
  const std::vector<std::uint64_t>& all = addresses_.at({&binary, device});
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Block& block = *memory_.find(all[index]);
    if (block.device != device) continue;  // managed, and in use already
    std::byte* const bytes = memory_.bytes_at(block.address);
    std::memset(bytes, 0, block.size);
    binary.module().initialise(index, all, bytes);
  }
}

}  // namespace overlab::sim
