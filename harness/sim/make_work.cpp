#include "sim/make_work.h"

#include <cxxabi.h>

#include <cstdlib>
#include <cstring>
#include <limits>

#include "record/direction.h"
#include "record/work.h"
#include "sim/device_limits.h"
#include "sim/registry.h"
#include "sim/thrust_fill.h"

namespace overlab::sim {
namespace {

using record::address_of;

/// What a grid or a block outside the limits gets. CUDA 13 changed it.
constexpr cudaError_t bad_launch =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

Access access_of(const MemoryMap& memory, Place place, std::size_t width, std::size_t rows) {
  require(place.pointer != nullptr && rows <= std::numeric_limits<std::uint32_t>::max());
  Access access{.address = address_of(place.pointer),
                .size = width,
                .pitch = place.pitch,
                .rows = static_cast<std::uint32_t>(rows),
                .memory = place.variable ? Memory::device : Memory::pageable};
  if (const Block* block = memory.find(access.address)) {
    require(block->holds(access.address, extent_of(access)));
    access.memory = block->memory;
  }
  return access;
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

/// A library's kernel has pages of template arguments.
std::string shortened(const std::string& name) {
  const std::size_t arguments = name.find('<');
  return arguments == name.npos ? name : name.substr(0, arguments) + "<...>";
}

bool within(dim3 size, const std::array<int, 3>& most) {
  // Unsigned, so that 0 wraps around and is refused too.
  return size.x - 1 < static_cast<unsigned>(most[0]) &&
         size.y - 1 < static_cast<unsigned>(most[1]) && size.z - 1 < static_cast<unsigned>(most[2]);
}

/// A copy of the argument in which every word that points to device memory, a struct's members
/// included, points to where the bytes really are.
std::vector<std::uint64_t> for_host(const MemoryMap& memory, const void* value, std::size_t size) {
  std::vector<std::uint64_t> words((size + 7) / 8);
  std::memcpy(words.data(), value, size);
  for (std::uint64_t& word : words) word = address_of(memory.bytes_at(word));
  return words;
}

}  // namespace

Place in_variable(const void* symbol, std::size_t offset, std::size_t size) {
  const std::size_t length = Registry::instance().size_of(symbol);
  require(length > 0, cudaErrorInvalidSymbol);
  require(offset <= length && size <= length - offset);
  return {.pointer = static_cast<const char*>(symbol) + offset, .variable = true};
}

std::shared_ptr<Work> make_copy(const MemoryMap& memory, Place to, Place from, std::size_t width,
                                std::size_t rows, cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (width == 0 || rows == 0) return nullptr;
  require(rows == 1 || (width <= to.pitch && width <= from.pitch), cudaErrorInvalidPitchValue);
  const Access source = access_of(memory, from, width, rows);
  const Access target = access_of(memory, to, width, rows);

  // The addresses decide what a copy does, but a side that `kind` puts on the device must at
  // least be memory that the device can reach.
  using Said = record::Side::Place;
  const auto end = [kind](const Access& access, cudaMemcpyKind on_device) -> record::End {
    if (kind == cudaMemcpyDefault) return {access, Said::unsaid};
    if (kind != on_device && kind != cudaMemcpyDeviceToDevice) return {access, Said::host};
    require(access.memory != Memory::pageable);
    return {access, Said::device};
  };
  Operation operation = record::copy_between(end(source, cudaMemcpyDeviceToHost),
                                             end(target, cudaMemcpyHostToDevice), width * rows);
  const Copy copy{memory.bytes_at(target.address),
                  memory.bytes_at(source.address),
                  width,
                  rows,
                  to.pitch,
                  from.pitch};
  return std::make_shared<Work>(Work{std::move(operation), copy});
}

std::shared_ptr<Work> make_copy(const MemoryMap& memory, const cudaMemcpy3DParms* copy) {
  require(copy != nullptr);
  if (copy->extent.depth > 1) throw Unsupported{"a copy in three dimensions"};
  const auto place = [](const cudaPitchedPtr& base, const cudaPos& at) {
    require(base.ptr != nullptr);
    const std::size_t offset = (at.z * base.ysize + at.y) * base.pitch + at.x;
    return Place{static_cast<const char*>(base.ptr) + offset, base.pitch};
  };
  return make_copy(memory, place(copy->dstPtr, copy->dstPos), place(copy->srcPtr, copy->srcPos),
                   copy->extent.width, copy->extent.height * copy->extent.depth, copy->kind);
}

std::shared_ptr<Work> make_fill(const MemoryMap& memory, const cudaMemsetParams& fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4);
  if (fill.width == 0 || fill.height == 0) return nullptr;
  std::size_t bytes = 0;
  require(!__builtin_mul_overflow(fill.width, fill.elementSize, &bytes));
  require(fill.height == 1 || bytes <= fill.pitch);
  const Access target = access_of(memory, {fill.dst, fill.pitch}, bytes, fill.height);
  require(target.memory != Memory::pageable);
  return std::make_shared<Work>(Work{{.kind = OperationKind::memset,
                                      .host_memory = target.memory,
                                      .amount = bytes * fill.height,
                                      .accesses = {target}},
                                     Fill{memory.bytes_at(target.address), fill.value,
                                          fill.elementSize, fill.width, fill.height, fill.pitch}});
}

std::shared_ptr<Work> make_launch(Runtime& runtime, const cudaKernelNodeParams& launch) {
  auto found = runtime.kernels.find(launch.func);
  if (found == runtime.kernels.end()) {
    const std::string symbol = Registry::instance().symbol_of(launch.func);
    require(!symbol.empty(), cudaErrorInvalidDeviceFunction);
    const std::string name = demangled(symbol);
    auto fill = thrust_fill(name);
    if (!fill) throw Unsupported{"the kernel " + shortened(name)};
    found = runtime.kernels.emplace(launch.func, KernelState{std::move(fill)}).first;
  }
  if (launch.extra != nullptr) throw Unsupported{"kernel arguments passed in `extra`"};
  const auto& [kernel, shared_bytes] = found->second;
  const dim3 block = launch.blockDim;
  require(within(launch.gridDim, limits::grid) && within(block, limits::block) &&
              block.x * block.y * block.z <= limits::threads_per_block,
          bad_launch);
  require(launch.sharedMemBytes <= static_cast<unsigned>(shared_bytes));

  Launch effect{kernel, launch.gridDim, block};
  for (std::size_t i = 0; i < kernel->argument_sizes.size(); ++i) {
    require(launch.kernelParams != nullptr && launch.kernelParams[i] != nullptr);
    effect.arguments.push_back(
        for_host(runtime.memory, launch.kernelParams[i], kernel->argument_sizes[i]));
  }
  Operation described = kernel->describe(launch.kernelParams, launch.gridDim, block);
  return std::make_shared<Work>(Work{{.kind = OperationKind::kernel,
                                      .narrow = described.narrow,
                                      .nominal = described.nominal,
                                      .accesses = std::move(described.accesses)},
                                     std::move(effect)});
}

std::shared_ptr<Work> make_host_function(const HostFunction& function) {
  require(function.identity() != nullptr);
  return std::make_shared<Work>(Work{{.kind = OperationKind::host_function}, function});
}

}  // namespace overlab::sim
