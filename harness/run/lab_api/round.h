#pragma once

#include "lab_api/definition.h"
#include "lab_api/elements.h"
#include "lab_api/loop.h"

namespace overlab::lab {

/// Everything random about one round. The runner and its parent each derive it from one number.
class Round {
 public:
  Round(std::uint64_t seed, std::uint64_t job, std::uint64_t round)
      : seed_(scramble(scramble(scramble(seed) + job) + round)) {}

  Secret secret() const { return key(0); }

  /// Fills a job's buffer, the one at `position`, with whole numbers: below 2^24, or below 2^48 if
  /// its elements have eight bytes.
  void fill(const BufferInfo& buffer, std::size_t position, void* address) const {
    fill_part(buffer, position, 0, buffer.elements, address);
  }

  /// One element of what `fill` writes.
  std::uint64_t bits(const BufferInfo& buffer, std::size_t position, Size index) const {
    alignas(std::uint64_t) unsigned char element[sizeof(std::uint64_t)] = {};
    fill_part(buffer, position, index, 1, element);
    return bits_at(buffer, element, 0);
  }

  /// Marks the outputs as unwritten and then fills the inputs, in case they share memory.
  void prepare(const JobInfo& info, JobValue& job) const {
    for (const BufferInfo& buffer : info.buffers) {
      if (buffer.output) std::memset(job.address(buffer), unwritten_bits & 0xff, buffer.bytes());
    }
    for (std::size_t position = 0; position < info.buffers.size(); ++position) {
      const BufferInfo& buffer = info.buffers[position];
      if (!buffer.output) fill(buffer, position, job.address(buffer));
    }
  }

 private:
  /// SplitMix64.
  static std::uint64_t scramble(std::uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }

  Secret key(std::uint64_t purpose) const {
    Secret secret{};
    for (std::uint64_t word = 0; word < 4; ++word) {
      secret.key[word] = static_cast<std::uint32_t>(scramble(seed_ + 4 * purpose + word));
    }
    return secret;
  }

  void fill_part(const BufferInfo& buffer, std::size_t position, Size first, Size count,
                 void* address) const {
    const Secret secret = key(position + 1);
    const bool floating = buffer.number == Number::floating;
    if (buffer.is_wide() && floating) return fill_with<double>(secret, first, count, address);
    if (buffer.is_wide()) return fill_with<std::int64_t>(secret, first, count, address);
    if (floating) return fill_with<float>(secret, first, count, address);
    fill_with<std::int32_t>(secret, first, count, address);
  }

  template <class T>
  static void fill_with(Secret secret, Size first, Size count, void* address) {
    T* const values = static_cast<T*>(address);
    for_each_element(count, [=](Size index) {
      if constexpr (sizeof(T) == 8) {
        values[index] = static_cast<T>(secret.hash64(first + index));
      } else {
        values[index] = static_cast<T>(secret.hash(static_cast<std::uint32_t>(first + index)));
      }
    });
  }

  std::uint64_t seed_;
};

}  // namespace overlab::lab
