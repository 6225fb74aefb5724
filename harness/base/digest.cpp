#include "base/digest.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace overlab {
namespace {

using Word = std::uint32_t;

/// FIPS 180-4 takes its constants from the fractions of the roots of the first primes.
struct Constants {
  std::array<Word, 8> start;
  std::array<Word, 64> rounds;

  Constants() {
    const auto fraction = [](double root) {
      return static_cast<Word>(std::ldexp(root - std::floor(root), 32));
    };
    std::size_t found = 0;
    for (int number = 2; found < rounds.size(); ++number) {
      int factor = 2;
      while (number % factor != 0) ++factor;
      if (factor != number) continue;
      if (found < start.size()) start[found] = fraction(std::sqrt(number));
      rounds[found++] = fraction(std::cbrt(number));
    }
  }
};

void absorb(std::array<Word, 8>& state, const char* block, const Constants& constants) {
  using std::rotr;
  std::array<Word, 64> w{};
  for (int i = 0; i < 64; ++i) w[i / 4] = w[i / 4] << 8 | static_cast<unsigned char>(block[i]);
  for (int i = 16; i < 64; ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10);
  }
  std::array<Word, 8> v = state;
  for (int i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = v;
    const Word t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) +
                    constants.rounds[i] + w[i];
    const Word t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    v = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (int i = 0; i < 8; ++i) state[i] += v[i];
}

}  // namespace

std::string sha256(std::string_view bytes) {
  static const Constants constants;
  const std::size_t whole = bytes.size() / 64 * 64;
  std::string tail(bytes.substr(whole));
  tail += '\x80';
  tail.resize(tail.size() <= 56 ? 56 : 120);
  const std::uint64_t bits = std::uint64_t{8} * bytes.size();
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(bits >> shift);

  std::array<Word, 8> state = constants.start;
  for (std::size_t at = 0; at < whole; at += 64) absorb(state, &bytes[at], constants);
  for (std::size_t at = 0; at < tail.size(); at += 64) absorb(state, &tail[at], constants);

  std::string hex;
  for (const Word word : state) hex += fmt::format("{:08x}", word);
  return hex;
}

Digest& Digest::add(std::string_view text) {
  parts_ += fmt::format("{}:{}", text.size(), text);
  return *this;
}

std::string Digest::str() const { return sha256(parts_).substr(0, 32); }

}  // namespace overlab
