#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace overlab::ptx {

/// The engine keeps the addresses from here up for shared memory, local memory and functions.
inline constexpr std::uint64_t first_reserved_address = std::uint64_t{0xFFFF} << 48;

/// Memory that a kernel may use. `size` is what the program asked for, not rounded up.
struct Allocation {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  /// Where its bytes really are; aligned as `address` is, to at least 16.
  std::byte* bytes = nullptr;
  bool writable = true;
};

/// A texture object or a surface object. The enumerators have CUDA's values.
struct Texture {
  enum class Channel { signed_integer, unsigned_integer, floating };
  enum class AddressMode { wrap, clamp, mirror, border };

  /// Of the first texel, inside an allocation. An array is an allocation too.
  std::uint64_t address = 0;
  /// In texels; 1 in a dimension that it lacks. Layers count as the third dimension.
  std::array<std::uint32_t, 3> size = {1, 1, 1};
  std::uint64_t row_bytes = 0;
  std::uint64_t slice_bytes = 0;
  /// `cudaResourceTypeLinear`, which has no filtering and reads zero outside.
  bool linear_memory = false;

  Channel channel = Channel::floating;
  std::uint32_t channels = 1;
  std::uint32_t channel_bytes = 4;

  std::array<AddressMode, 3> address_modes = {AddressMode::clamp, AddressMode::clamp,
                                              AddressMode::clamp};
  std::array<float, 4> border = {};
  bool linear_filter = false;
  bool normalised_coordinates = false;
  /// `cudaReadModeNormalizedFloat`.
  bool normalised_reads = false;
};

/// What a launch asks of the runtime around it. Calls can come from the engine's own threads, but
/// only one at a time, and only while `launch` runs. Answers are kept until it returns.
class Host {
 public:
  virtual ~Host() = default;

  /// The allocation that holds the address. If none does, the one nearest to it, for the error
  /// message; nothing if there are none.
  virtual std::optional<Allocation> allocation_near(std::uint64_t address) = 0;

  /// Nothing for a handle that is not a live object.
  virtual std::optional<Texture> texture(std::uint64_t handle) = 0;
  virtual std::optional<Texture> surface(std::uint64_t handle) = 0;

  /// Device `malloc`: a new allocation aligned to 16, or 0 when the heap is full.
  virtual std::uint64_t allocate(std::uint64_t size) = 0;
  /// Device `free`. False if `allocate` did not give the address.
  virtual bool release(std::uint64_t address) = 0;

  /// What device `printf` wrote, in the order of the blocks. It is called on the thread that called
  /// `launch`, before that returns.
  virtual void print(std::string_view text) = 0;
};

}  // namespace overlab::ptx
