#include "sim/ptx/module.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "sim/ptx/decode/function.h"
#include "sim/ptx/read/program.h"

namespace overlab::ptx {

Module::Module(std::vector<std::string> texts) : program_(std::make_unique<Program>()) {
  for (std::string& text : texts) read_text(std::move(text), *program_);
  link(*program_);
}

Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

const std::vector<Kernel>& Module::kernels() const { return program_->kernels; }

const Kernel* Module::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(kernels(), name, &Kernel::name);
  return found == kernels().end() ? nullptr : &*found;
}

const std::vector<Variable>& Module::variables() const { return program_->variables; }

void Module::initialise(std::size_t index, std::span<const std::uint64_t> addresses,
                        std::byte* bytes) const {
  const Initialiser& value = program_->initialisers.at(index);
  std::ranges::copy(std::as_bytes(std::span(value.bytes)), bytes);
  for (const Initialiser::Address& slot : value.addresses) {
    // A vtable names `__cxa_pure_virtual`, which nothing defines. That stays null.
    const Symbol* symbol = program_->find(slot.symbol, variables()[index].text);
    if (symbol == nullptr || symbol->kind == Symbol::shared) continue;
    const u64 address = symbol->kind == Symbol::function ? function_window + symbol->index
                                                         : addresses[symbol->index];
    const u64 bits = (address + slot.addend) >> 8 * slot.first_byte;
    std::memcpy(bytes + slot.offset, &bits, slot.size);
  }
}

std::vector<std::string> Module::unsupported_in(const Kernel& kernel) const {
  std::set<std::string> names;
  for (const u32 index : program_->entry(kernel).reachable) {
    const std::vector<std::string>& lacking = program_->function(index).unsupported;
    names.insert(lacking.begin(), lacking.end());
  }
  return {names.begin(), names.end()};
}

}  // namespace overlab::ptx
