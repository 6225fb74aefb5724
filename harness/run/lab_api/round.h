#pragma once

#include "lab_api/definition.h"
#include "lab_api/loop.h"

namespace overlab::lab {

/// Everything random about one round. The runner and its parent each derive it from one number.
class Round {
 public:
  Round(std::uint64_t seed, std::uint64_t job, std::uint64_t round)
      : seed_(scramble(scramble(scramble(seed) + job) + round)) {}

  Secret secret() const { return key(0); }

  /// Fills a job's buffer, the one at `position`, with whole numbers below 2^24.
  void fill(const BufferInfo& buffer, std::size_t position, void* address) const {
    if (buffer.is_float) {
      fill_with(key(position + 1), static_cast<float*>(address), buffer.elements);
    } else {
      fill_with(key(position + 1), static_cast<std::int32_t*>(address), buffer.elements);
    }
  }

  /// One element of what `fill` writes.
  std::uint32_t bits(const BufferInfo& buffer, std::size_t position, Size index) const {
    const std::int32_t value = key(position + 1).hash(static_cast<std::uint32_t>(index));
    return buffer.is_float ? bit_cast<std::uint32_t>(static_cast<float>(value)) : value;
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

  template <class T>
  static void fill_with(Secret secret, T* values, Size count) {
    for_each_element(count, [=](Size index) {
      values[index] = static_cast<T>(secret.hash(static_cast<std::uint32_t>(index)));
    });
  }

  std::uint64_t seed_;
};

}  // namespace overlab::lab
