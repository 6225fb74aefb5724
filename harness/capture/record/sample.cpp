#include "capture/record/sample.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>

namespace overlab::record {

// The system call fails where a plain read would fault.
std::optional<Sample> sample_of(const Access& source) {
  constexpr std::uint64_t sample_bytes = 256;
  const std::uint64_t size = std::min(sample_bytes, source.size);
  const auto at = [&](std::uint64_t offset) {
    return iovec{reinterpret_cast<void*>(source.address + std::min(offset, source.size - size)),
                 size};
  };
  const std::array from = {at(0), at(source.size / 2), at(source.size)};
  std::array<char, 3 * sample_bytes> bytes{};
  const iovec to{bytes.data(), 3 * size};
  const int programs_errno = errno;
  const ssize_t taken = process_vm_readv(getpid(), &to, 1, from.data(), from.size(), 0);
  errno = programs_errno;
  if (taken != static_cast<ssize_t>(to.iov_len)) return std::nullopt;
  const auto digest = [&](std::size_t part) {
    return std::hash<std::string_view>()({&bytes[part * size], size});
  };
  return Sample{source.size, digest(0), digest(1), digest(2)};
}

}  // namespace overlab::record
