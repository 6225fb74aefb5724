#pragma once

#include <cstdint>
#include <cstring>

/// Marks a function of a driver that is compiled for both the host and the device.
#ifdef __CUDACC__
#define LAB_FUNCTION __host__ __device__ __forceinline__
#else
#define LAB_FUNCTION inline
#endif

// What a lab's kernels and host functions are written with. Everything in lab_api/ is C++17.
namespace overlab::lab {

using Size = std::uint64_t;

/// Times are nanoseconds on the model device.
constexpr double microseconds = 1000;

/// How long the model device takes to upload or download `count` elements.
template <class T>
LAB_FUNCTION double copy_time(Size count) {
  return static_cast<double>(count * sizeof(T)) / 50;
}

/// How many of `n` elements a launch reaches, at one thread each.
LAB_FUNCTION Size covered(Size threads, long long n) {
  if (n <= 0) return 0;
  return threads < static_cast<Size>(n) ? threads : static_cast<Size>(n);
}

/// What one launch, or one call of a host function, does. Races are judged by these bytes.
struct Work {
  struct Range {
    const void* address;
    Size bytes;
    bool write;
  };
  static constexpr int most_ranges = 8;

  LAB_FUNCTION Work(Size elements, double time) : amount(elements), nominal(time) {}

  template <class T>
  LAB_FUNCTION Work& reads(const T* first, Size count) {
    return touches({first, count * sizeof(T), false});
  }
  template <class T>
  LAB_FUNCTION Work& writes(T* first, Size count) {
    return touches({first, count * sizeof(T), true});
  }
  /// The kernel leaves room for others beside it, as one of a few blocks does.
  LAB_FUNCTION Work& narrow() {
    is_narrow = true;
    return *this;
  }

  Size amount;     ///< `element` is called for 0 .. amount - 1
  double nominal;  ///< the work is padded to last this long, scaled to the device's bus
  bool is_narrow = false;
  int range_count = 0;  ///< past most_ranges, the runner refuses the driver
  Range ranges[most_ranges];

 private:
  LAB_FUNCTION Work& touches([[maybe_unused]] Range range) {
#ifndef __CUDA_ARCH__  // only the host reads them, and a kernel would keep them in slow memory
    if (amount == 0 || range.bytes == 0) return *this;
    if (range_count < most_ranges) ranges[range_count] = range;
    ++range_count;
#endif
    return *this;
  }
};

/// Before a round, every byte of the output is the first of these, and every byte that the last
/// round wrote elsewhere is the second. Neither makes a value that a `Secret` gives.
constexpr std::uint32_t unwritten_bits = 0xffffffff;
constexpr std::uint32_t poisoned_bits = 0xfefefefe;

/// Either of those, in an element of eight bytes.
LAB_FUNCTION std::uint64_t widened(std::uint32_t bits) { return std::uint64_t{bits} << 32 | bits; }

template <class To, class From>
LAB_FUNCTION To bit_cast(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &value, sizeof result);
  return result;
}

/// A key that is new in every round, so that only the lab's own work can give the right answer.
struct Secret {
  std::uint32_t key[4];

  /// A keyed hash below 2^24, which a float holds exactly.
  LAB_FUNCTION std::int32_t hash(std::uint32_t x) const {
    x = (x ^ key[0]) * 0x9e3779b1U;
    x = ((x ^ x >> 15) + key[1]) * 0x85ebca6bU;
    x = ((x ^ x >> 13) + key[2]) * 0xc2b2ae35U;
    x = ((x ^ x >> 16) + key[3]) * 0x27d4eb2fU;
    return static_cast<std::int32_t>(x >> 8);
  }

  /// Hashes a value. Different salts give unrelated functions. Poison stays poison, so that a
  /// finding can say where a wrong value came from.
  LAB_FUNCTION float mix(float value, std::uint32_t salt = 0) const {
    const auto bits = bit_cast<std::uint32_t>(value);
    const auto mixed = bit_cast<std::uint32_t>(static_cast<float>(hash(bits + salt * 0x61c88647U)));
    const std::uint32_t keep = 0U - (bits == poisoned_bits);  // no branch, so loops vectorise
    return bit_cast<float>((bits & keep) | (mixed & ~keep));
  }

  /// A keyed hash below 2^48, which a double holds exactly and neither a float nor an int does.
  LAB_FUNCTION std::int64_t hash64(std::uint64_t x) const {
    const auto low = static_cast<std::uint32_t>(x);
    const auto high = static_cast<std::uint32_t>(x >> 32);
    return std::int64_t{hash(low + hash(high))} << 24 | hash(high + hash(~low));
  }

  /// As `mix`, for a double or an integer of 64 bits.
  template <class T>
  LAB_FUNCTION T mix64(T value, std::uint32_t salt = 0) const {
    const auto bits = bit_cast<std::uint64_t>(value);
    const auto mixed = static_cast<T>(hash64(bits + salt * 0x61c8864680b583ebULL));
    return bits == widened(poisoned_bits) ? value : mixed;
  }
};

}  // namespace overlab::lab
