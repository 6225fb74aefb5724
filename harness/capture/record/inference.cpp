#include "capture/record/inference.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/demangle.h"
#include "base/text.h"

namespace overlab::record {
namespace {

constexpr std::size_t word = sizeof(void*);

struct Declaration {
  std::string name;
  std::vector<std::string> types;  ///< of its parameters; none when the name does not tell
};

int nesting(char letter) {
  return static_cast<int>(std::string_view("(<[{").find(letter) != std::string_view::npos) -
         static_cast<int>(std::string_view(")>]}").find(letter) != std::string_view::npos);
}

std::vector<std::string> split_types(std::string_view list) {
  std::vector<std::string> types;
  int depth = 0;
  std::size_t first = 0;
  for (std::size_t at = 0; at <= list.size() && !list.empty(); ++at) {
    if (at == list.size() || (depth == 0 && list[at] == ',')) {
      types.emplace_back(trim(list.substr(first, at - first)));
      first = at + 1;
    } else {
      depth += nesting(list[at]);
    }
  }
  return types;
}

/// Under -rdc a static kernel is called __nv_static_N_FILE_SYMBOL, where FILE has N letters.
std::string_view without_file_prefix(std::string_view symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  std::size_t length = 0;
  const auto number = std::from_chars(symbol.begin() + prefix.size(), symbol.end(), length);
  const std::size_t start = number.ptr - symbol.begin() + length + 2;
  return start < symbol.size() ? symbol.substr(start) : symbol;
}

Declaration declaration_of(std::string_view symbol) {
  symbol = without_file_prefix(symbol);
  Declaration declaration{demangled(std::string(symbol))};
  std::string& name = declaration.name;
  if (name == symbol) return declaration;

  int depth = 0;
  for (std::size_t at = name.size(); name.ends_with(')') && at-- > 0;) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth > 0) continue;
    declaration.types = split_types(std::string_view(name).substr(at + 1, name.size() - at - 2));
    name.resize(at);
    break;
  }
  for (const std::string_view noise : {"void ", "(anonymous namespace)::"}) {
    if (name.starts_with(noise)) name.erase(0, noise.size());
  }
  return declaration;
}

/// What a pointer type points to: "float const" for "float const*" or "float const (*) [4]".
std::optional<std::string_view> pointee(std::string_view type) {
  for (const std::string_view qualifier : {" restrict", " __restrict", " const"}) {
    if (type.ends_with(qualifier)) type.remove_suffix(qualifier.size());
  }
  if (type.ends_with('*') || type.ends_with('&')) return type.substr(0, type.size() - 1);
  if (type.ends_with(']')) return type.substr(0, type.rfind(" (*)"));
  return std::nullopt;
}

bool is_number(std::string_view type) {
  return type == "double" || type == "long" || type.ends_with(" long");
}

/// 1 for a type that is not known.
std::uint8_t size_of(std::string_view type) {
  constexpr std::pair<std::string_view, std::uint8_t> sizes[] = {
      {"short", 2},   {"__half", 2},    {"__nv_bfloat16", 2}, {"int", 4},    {"float", 4},
      {"long", 8},    {"long long", 8}, {"double", 8},        {"float2", 8}, {"int2", 8},
      {"float4", 16}, {"int4", 16},     {"double2", 16}};
  for (const std::string_view qualifier : {" volatile", " const"}) {
    if (type.ends_with(qualifier)) type.remove_suffix(qualifier.size());
  }
  constexpr std::string_view sign = "unsigned ";
  if (type.starts_with(sign)) type.remove_prefix(sign.size());
  for (const auto& [name, size] : sizes) {
    if (type == name) return size;
  }
  return 1;
}

}  // namespace

std::string kernel_name(std::string_view symbol) { return declaration_of(symbol).name; }

Inference::Kernel Inference::learn(std::string_view symbol, const std::vector<std::size_t>& sizes) {
  Declaration declaration = declaration_of(symbol);
  Kernel kernel{std::move(declaration.name)};
  // Where the two disagree the name was misread, and reading past the arguments would crash.
  std::vector<std::string>& types = declaration.types;
  if (!sizes.empty() && types.size() != sizes.size()) types.assign(sizes.size(), "");
  for (std::size_t index = 0; index < types.size(); ++index) {
    const std::string_view type = types[index];
    if (const auto target = pointee(type)) {
      kernel.parameters.push_back({1, !target->ends_with(" const"), size_of(*target)});
    } else if (sizes.empty() || is_number(type)) {
      kernel.parameters.emplace_back();
    } else {
      kernel.parameters.push_back({sizes[index] / word});
    }
  }
  return kernel;
}

Work Inference::describe(const Launch& launch, const Sizes& sizes, const Recorder& recorder) {
  // Kernels of different modules may share a C name, and differ in their parameters.
  std::string key(launch.symbol);
  if (!key.starts_with("_Z")) key += ' ' + std::to_string(address_of(launch.function));
  auto found = kernels_.find(key);
  if (found == kernels_.end()) found = kernels_.emplace(key, learn(launch.symbol, sizes())).first;
  const Kernel& kernel = found->second;

  Work work{.name = kernel.name, .provenance = Provenance::guessed};
  if (launch.arguments == nullptr) return work;
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    const Parameter& parameter = kernel.parameters[index];
    for (std::size_t at = 0; at < parameter.words; ++at) {
      std::uint64_t address = 0;
      std::memcpy(&address, static_cast<const char*>(launch.arguments[index]) + at * word, word);
      const auto allocation = recorder.find_allocation(address);
      if (!allocation) continue;
      const auto same = std::find_if(work.accesses.begin(), work.accesses.end(),
                                     [&](const Access& one) { return one.address == address; });
      Access& access = same != work.accesses.end() ? *same : work.accesses.emplace_back();
      access.address = address;
      access.size = allocation->end() - address;
      access.element = parameter.element;
      if (parameter.write) access.kind = AccessKind::write;
    }
  }
  return work;
}

}  // namespace overlab::record
