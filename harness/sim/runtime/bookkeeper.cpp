#include "sim/runtime/bookkeeper.h"

#include <cstring>

#include "model/footprint.h"
#include "sim/replay/recipe.h"
#include "sim/runtime/registry.h"

namespace overlab::sim {
namespace {

/// What a kernel reads is known only once it has run, and by then it may have overwritten it. So
/// the host's blocks are saved before each launch, if they are as small as this.
constexpr std::uint64_t largest_saved_block = 256 << 10;

bool is_the_hosts(const Access& access) { return access.memory != Memory::device; }

}  // namespace

void Bookkeeper::moved(Id row, const Work& work) {
  if (const auto* fill = std::get_if<Fill>(&work.effect)) {
    const auto* const value = reinterpret_cast<const char*>(&fill->given.value);
    ledger_.add(row, ledger::Part::recipe, 0, {value, fill->given.elementSize});
  }
  const auto* const copy = std::get_if<Copy>(&work.effect);
  if (copy == nullptr || work.operation.accesses.size() != 2) return;
  const Access& source = work.operation.accesses.front();
  const Access& target = work.operation.accesses.back();
  if (is_the_hosts(source) && copy->staged) {
    const auto* packed = reinterpret_cast<const char*>(copy->staged.get());
    const char* const end = packed + copy->width * copy->rows * copy->slices;
    model::for_each_run(source, [&](ByteRange run) {
      if (run.size() > static_cast<std::uint64_t>(end - packed)) return;
      ledger_.add(row, ledger::Part::read, run.begin, {packed, run.size()});
      packed += run.size();
    });
  } else if (is_the_hosts(source)) {
    ledger_.add_memory(row, ledger::Part::read, source);
  }
  if (is_the_hosts(target)) add_result(row, target);
}

void Bookkeeper::touching(const Block& block) {
  allocations_.push_back({block.address, block.address + block.size});
  if (block.memory == Memory::device || block.size > largest_saved_block) return;
  small_blocks_.try_emplace(block.address, reinterpret_cast<const char*>(block.address),
                            block.size);
}

void Bookkeeper::launched(Id row, const OwnKernel& kernel, const ptx::Launch& launch,
                          std::uint64_t instructions, std::span<const Access> accesses) {
  const LaunchRecipe recipe{
      .shape = {code_of(*kernel.binary), launch.grid, launch.block, launch.dynamic_shared_bytes,
                launch.cooperative, launch.multiprocessors, instructions},
      .kernel = kernel.code->name,
      .parameters = {launch.parameters.begin(), launch.parameters.end()},
      .variables = {launch.variables.begin(), launch.variables.end()},
      .allocations = std::exchange(allocations_, {})};
  ledger_.add(row, ledger::Part::recipe, 0, recipe.encode());
  for (const Access& access : accesses) {
    if (is_the_hosts(access) && access.kind != AccessKind::write) {
      add_kernel_input(row, access, accesses);
    }
  }
  for (const Access& access : accesses) {
    if (is_the_hosts(access) && access.writes()) add_result(row, access);
  }
  small_blocks_.clear();
}

void Bookkeeper::add_kernel_input(Id row, const Access& read, std::span<const Access> accesses) {
  if (auto saved = small_blocks_.upper_bound(read.address); saved != small_blocks_.begin()) {
    const auto& [address, bytes] = *--saved;
    if (read.end() <= address + bytes.size()) {
      const ByteRange extent = read.extent();
      ledger_.add(row, ledger::Part::read, extent.begin,
                  std::string_view(bytes).substr(extent.begin - address, extent.size()));
      return;
    }
  }
  const auto overwrites = [&](const Access& other) {
    return other.writes() && model::meet(read, other, read.extent());
  };
  if (std::ranges::none_of(accesses, overwrites)) ledger_.add_memory(row, ledger::Part::read, read);
}

void Bookkeeper::add_result(Id row, const Access& written) {
  if (!spoiled_.contains(row)) return ledger_.add_memory(row, ledger::Part::written, written);
  // Not a NaN, which passes a check such as `fabs(got - wanted) > limit`.
  constexpr int spoiling_byte = 0x5A;
  model::for_each_run(written, [](ByteRange run) {
    std::memset(reinterpret_cast<void*>(run.begin), spoiling_byte, run.size());
  });
}

Id Bookkeeper::code_of(Binary& binary) {
  const auto [known, is_new] = codes_.try_emplace(&binary, codes_.size());
  if (is_new) {
    std::string texts;
    for (const std::string& text : binary.texts()) texts += text + '\0';
    ledger_.add(known->second, ledger::Part::code, 0, texts);
  }
  return known->second;
}

}  // namespace overlab::sim
