#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>

// Inline, so that the library inside a traced program need not link the rest of base.
namespace overlab {

/// Takes what `std::type_info::name` gives. A name that cannot be read stays as it is.
inline std::string demangled_type(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : name;
}

/// The same for a symbol. A C function called `f` is not the type float.
inline std::string demangled(const std::string& symbol) {
  return symbol.starts_with("_Z") ? demangled_type(symbol) : symbol;
}

}  // namespace overlab
