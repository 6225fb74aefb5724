#include "sim/runtime/registry.h"

#include <fatbinary_section.h>

#include <cstdlib>

#include "base/error.h"
#include "sim/ptx/fatbin.h"
#include "sim/runtime/refusal.h"

namespace overlab::sim {
namespace {

/// Every program built with -rdc is linked with the library behind dynamic parallelism. Without it,
/// a kernel that calls it is refused by the name of the call.
bool is_device_runtime(const std::string& text) {
  return text.find("cudartErrorCnpMap") != std::string::npos;
}

std::vector<std::string> texts_in(const __fatBinC_Wrapper_t& wrapper) {
  if (wrapper.version != FATBINC_LINK_VERSION)
    return ptx::read_fatbins(ptx::fatbin_at(wrapper.data));
  std::vector<std::string> texts;
  for (auto* part = static_cast<void**>(wrapper.filename_or_fatbins); *part != nullptr; ++part) {
    for (std::string& text : ptx::read_fatbins(ptx::fatbin_at(*part))) {
      if (!is_device_runtime(text)) texts.push_back(std::move(text));
    }
  }
  return texts;
}

int architecture_of(const std::string& text) {
  constexpr std::string_view directive = ".target sm_";
  const std::size_t at = text.find(directive);
  return at == std::string::npos ? 0 : std::atoi(&text[at + directive.size()]);
}

Symbol look_up(const std::map<const void*, Symbol>& symbols, const void* address) {
  const auto found = symbols.find(address);
  return found == symbols.end() ? Symbol{} : found->second;
}

}  // namespace

std::vector<std::string> Binary::texts() const {
  return texts_in(*static_cast<const __fatBinC_Wrapper_t*>(wrapper_));
}

const ptx::Module& Binary::module() {
  if (module_) return *module_;
  try {
    std::vector<std::string> texts = this->texts();
    if (texts.empty()) {
      throw Unsupported{"device code that has no PTX", "compile it with -arch, and not -code"};
    }
    architecture_ = architecture_of(texts.front());
    return module_.emplace(std::move(texts));
  } catch (const InputError& error) {
    throw Unsupported{std::string("this device code: ") + error.what()};
  }
}

Registry& Registry::instance() {
  static auto* const registry = new Registry;  // outlives the static destructors that make calls
  return *registry;
}

void Registry::add_kernel(const void* stub, Symbol symbol) {
  const std::lock_guard lock(mutex_);
  kernels_[stub] = std::move(symbol);
}

void Registry::add_variable(const void* stand_in, Symbol symbol) {
  const std::lock_guard lock(mutex_);
  variables_[stand_in] = std::move(symbol);
}

Symbol Registry::kernel(const void* stub) const {
  const std::lock_guard lock(mutex_);
  return look_up(kernels_, stub);
}

Symbol Registry::variable(const void* stand_in) const {
  const std::lock_guard lock(mutex_);
  return look_up(variables_, stand_in);
}

}  // namespace overlab::sim
