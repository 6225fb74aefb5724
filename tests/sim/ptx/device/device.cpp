#include "sim/ptx/device/device.h"

#include <algorithm>
#include <stdexcept>

namespace overlab::ptx::test {
namespace {

constexpr std::uint64_t gap = 1 << 20;

}  // namespace

Device::Device(std::vector<std::string> texts) : module(std::move(texts)) {
  for (const Variable& variable : module.variables())
    variables.push_back(add_buffer(variable.size));
  for (std::size_t i = 0; i < variables.size(); ++i) {
    module.initialise(i, variables, view<std::byte>(variables[i]).data());
  }
}

std::uint64_t Device::add_buffer(std::uint64_t size) {
  const std::uint64_t address = next_address_;
  next_address_ += (size / gap + 2) * gap;
  buffers_[address].resize(size);
  return address;
}

Result Device::run(std::string_view name, Launch shape,
                   const std::vector<std::uint64_t>& arguments) {
  const Kernel* kernel = module.find_kernel(name);
  if (kernel == nullptr) throw std::out_of_range("no kernel " + std::string(name));
  std::vector<std::byte> parameters(kernel->parameter_bytes);
  for (std::size_t i = 0; i < std::min(arguments.size(), kernel->parameters.size()); ++i) {
    const Parameter& parameter = kernel->parameters[i];
    std::copy_n(reinterpret_cast<const std::byte*>(&arguments[i]), std::min(parameter.size, 8U),
                parameters.begin() + parameter.offset);
  }
  shape.parameters = parameters;
  shape.variables = variables;
  return launch(module, *kernel, shape, *this);
}

std::optional<Allocation> Device::allocation_near(std::uint64_t address) {
  if (buffers_.empty()) return std::nullopt;
  auto found = buffers_.upper_bound(address + gap / 2);
  if (found != buffers_.begin()) --found;
  return Allocation{found->first, found->second.size(), found->second.data(),
                    !read_only.contains(found->first)};
}

std::optional<Texture> Device::texture(std::uint64_t handle) {
  if (handle - 1 >= textures.size()) return std::nullopt;
  return textures[handle - 1];
}

std::uint64_t Device::allocate(std::uint64_t size) {
  return size > gap ? 0 : *heap_.insert(add_buffer(size)).first;
}

bool Device::release(std::uint64_t address) {
  return heap_.erase(address) > 0 && buffers_.erase(address) > 0;
}

}  // namespace overlab::ptx::test
