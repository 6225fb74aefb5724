#include "sim/runtime/make_work.h"

#include <cstring>
#include <limits>
#include <utility>

#include "capture/record/request.h"
#include "capture/record/work.h"
#include "sim/runtime/device_limits.h"
#include "sim/runtime/launch.h"

namespace overlab::sim {
namespace {

using record::address_of;

/// What a grid or a block outside the limits gets. CUDA 13 changed it.
constexpr cudaError_t bad_launch =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

/// The same, for the address of something else than a kernel.
constexpr cudaError_t not_a_kernel =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;

Access access_of(const MemoryMap& memory, Place place, std::size_t width, std::size_t rows) {
  require(place.pointer != nullptr && rows <= std::numeric_limits<std::uint32_t>::max());
  Access access{.address = address_of(place.pointer),
                .size = width,
                .pitch = place.pitch,
                .rows = static_cast<std::uint32_t>(rows),
                .memory = Memory::pageable};
  if (const Block* block = memory.find(access.address)) {
    require(memory.find(access.extent()) != nullptr);
    access.memory = block->memory;
  } else {
    require(!memory.is_on_device(access.address));  // it has been freed
  }
  return access;
}

bool within(dim3 size, const std::array<int, 3>& most) {
  // Unsigned, so that 0 wraps around and is refused too.
  return size.x - 1 < static_cast<unsigned>(most[0]) &&
         size.y - 1 < static_cast<unsigned>(most[1]) && size.z - 1 < static_cast<unsigned>(most[2]);
}

/// The place `offset` bytes into a variable, which must have room for `size` more.
Place in_variable(Runtime& runtime, const void* symbol, std::size_t offset, std::size_t size) {
  const Block& variable = runtime.variables.find(symbol);
  require(offset <= variable.size && size <= variable.size - offset);
  return {reinterpret_cast<const void*>(variable.address + offset)};
}

cudaPitchedPtr pitched(Place place) { return {const_cast<void*>(place.pointer), place.pitch}; }

std::vector<std::size_t> argument_sizes(const KernelState& state) {
  if (state.kernel) return state.kernel->argument_sizes;
  std::vector<std::size_t> sizes;
  for (const ptx::Parameter& parameter : state.own.code->parameters)
    sizes.push_back(parameter.size);
  return sizes;
}

}  // namespace

std::shared_ptr<Work> make_copy(const MemoryMap& memory, Place to, Place from, std::size_t width,
                                std::size_t rows, cudaMemcpyKind kind) {
  if (width == 0 || rows == 0) return nullptr;
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  for (const std::size_t pitch : {to.pitch, from.pitch}) {
    require(rows == 1 || width <= pitch, cudaErrorInvalidPitchValue);
    require(pitch == 0 || width <= pitch);
  }
  const Access source = access_of(memory, from, width, rows);
  const Access target = access_of(memory, to, width, rows);
  require(!memory.is_read_only(target.address));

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
  const Copy copy{
      memory.bytes_at(target.address),
      memory.bytes_at(source.address),
      width,
      rows,
      to.pitch,
      from.pitch,
      {.srcPtr = pitched(from), .dstPtr = pitched(to), .extent = {width, rows, 1}, .kind = kind}};
  return std::make_shared<Work>(Work{std::move(operation), copy});
}

std::shared_ptr<Work> make_copy_to_symbol(Runtime& runtime, const void* symbol, const void* from,
                                          std::size_t size, std::size_t offset,
                                          cudaMemcpyKind kind) {
  if (size == 0) return nullptr;
  const Place to = in_variable(runtime, symbol, offset, size);
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
          cudaErrorInvalidMemcpyDirection);
  return make_copy(runtime.memory, to, {from}, size, 1, kind);
}

std::shared_ptr<Work> make_copy_from_symbol(Runtime& runtime, void* to, const void* symbol,
                                            std::size_t size, std::size_t offset,
                                            cudaMemcpyKind kind) {
  if (size == 0) return nullptr;
  const Place from = in_variable(runtime, symbol, offset, size);
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
          cudaErrorInvalidMemcpyDirection);
  return make_copy(runtime.memory, {to}, from, size, 1, kind);
}

std::shared_ptr<Work> make_fill(const MemoryMap& memory, const cudaMemsetParams& fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4);
  if (fill.width == 0 || fill.height == 0) return nullptr;
  std::size_t bytes = 0;
  require(!__builtin_mul_overflow(fill.width, fill.elementSize, &bytes));
  require(fill.height == 1 || (bytes <= fill.pitch && fill.pitch % fill.elementSize == 0));
  require(address_of(fill.dst) % fill.elementSize == 0);
  const Access target = access_of(memory, {fill.dst, fill.pitch}, bytes, fill.height);
  require(target.memory != Memory::pageable && !memory.is_read_only(target.address));
  return std::make_shared<Work>(Work{{.kind = OperationKind::memset,
                                      .host_memory = target.memory,
                                      .amount = bytes * fill.height,
                                      .accesses = {target}},
                                     Fill{memory.bytes_at(target.address), fill}});
}

Symbol symbol_of_kernel(const void* stub) {
  require(stub != nullptr, cudaErrorInvalidDeviceFunction);
  Symbol symbol = Registry::instance().kernel(stub);
  require(symbol.binary != nullptr, not_a_kernel);
  return symbol;
}

std::shared_ptr<Work> make_launch(Runtime& runtime, const cudaKernelNodeParams& launch) {
  const KernelState& state = runtime.kernel(launch.func);
  if (launch.extra != nullptr) throw Unsupported{"kernel arguments passed in `extra`"};
  const dim3 block = launch.blockDim;
  require(within(launch.gridDim, limits::grid) && within(block, limits::block) &&
              std::cmp_less_equal(block.x * block.y * block.z, state.threads),
          bad_launch);
  require(std::cmp_less_equal(launch.sharedMemBytes, state.shared_bytes));

  Launch effect{state.kernel,          state.own,      launch.func, launch.gridDim, block,
                launch.sharedMemBytes, &runtime.memory};
  const std::vector<std::size_t> sizes = argument_sizes(state);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    require(launch.kernelParams != nullptr && launch.kernelParams[i] != nullptr);
    std::memcpy(effect.arguments.emplace_back((sizes[i] + 7) / 8).data(), launch.kernelParams[i],
                sizes[i]);
  }
  if (!state.kernel) {
    runtime.variables.addresses(*state.own.binary, this_thread().device);  // memory may be short
    const Operation operation{.narrow = is_narrow(effect, runtime.options.device)};
    return std::make_shared<Work>(Work{operation, std::move(effect)});
  }
  Operation described = state.kernel->describe(launch.kernelParams, launch.gridDim, block);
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
