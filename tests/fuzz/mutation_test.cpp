// Feeds every target seeded mutations of its seeds. $OVERLAB_FUZZ_RUNS asks for more of them.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "base/error.h"
#include "fuzz/targets/targets.h"

namespace overlab::fuzz {
namespace {

constexpr std::string_view digits = "0123456789";

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  std::string mutate(std::string bytes) {
    // Most changes are to numbers, which leave the syntax whole and so reach what lies behind it.
    const bool binary = bytes.find('\0') != bytes.npos;
    for (std::size_t changes = 1 + below(4); changes > 0 && !bytes.empty(); --changes) {
      const std::size_t at = below(bytes.size());
      switch (below(binary ? 2 : 20)) {
        case 0:
          bytes[at] = static_cast<char>(below(256));
          break;
        case 1:
          bytes[at] = "\"\\,:;[]{}_-\n\0\x80"[below(14)];
          break;
        case 2:
          bytes.erase(at, 1 + below(40));
          break;
        case 3:
          bytes.insert(at, bytes.substr(below(bytes.size()), 1 + below(40)));
          break;
        default:
          change_number(bytes, at);
      }
    }
    if (below(40) == 0) bytes.resize(below(bytes.size() + 1));
    return bytes;
  }

 private:
  // The standard's distributions differ between libraries, and the runs must not.
  std::size_t below(std::size_t bound) { return random_() % bound; }

  void change_number(std::string& bytes, std::size_t from) {
    constexpr const char* edges[] = {"-1",
                                     "1023",
                                     "2147483647",
                                     "4294967294",
                                     "68719476735",
                                     "4503599627370495",
                                     "9223372036854775807",
                                     "1e308"};
    const std::size_t digit = bytes.find_first_of(digits, from);
    if (digit == bytes.npos) return;
    const std::size_t start = bytes.find_last_not_of("-0123456789", digit) + 1;
    const std::size_t size = bytes.find_first_not_of(digits, digit) - start;
    bytes.replace(start, size,
                  below(4) == 0 ? edges[below(std::size(edges))]
                                : std::to_string(below(below(2) == 0 ? 4 : 26)));
  }

  std::mt19937 random_;
};

class Mutations : public testing::TestWithParam<std::size_t> {};

TEST_P(Mutations, AreReadOrRefused) {
  const Target& target = targets()[GetParam()];
  const std::vector<std::string> seeds = target.seeds();
  for (const std::string& seed : seeds) target.read(seed);

  const char* asked = std::getenv("OVERLAB_FUZZ_RUNS");
  const unsigned runs = asked != nullptr ? std::stoul(asked) : 500;
  unsigned accepted = 0;
  for (unsigned run = 0; run < runs; ++run) {
    const std::string input = Mutator(run).mutate(seeds[run % seeds.size()]);
    try {
      target.read(input);
      ++accepted;
    } catch (const InputError& error) {
      ASSERT_STRNE(error.what(), "");
    } catch (const std::exception& error) {
      FAIL() << "run " << run << " threw: " << error.what() << "\n" << input;
    }
  }
  EXPECT_GT(accepted, runs / 20) << "too few mutations get past the syntax to test anything";
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Mutations, testing::Range(std::size_t{0}, targets().size()),
                         [](const auto& each) { return std::string(targets()[each.param].name); });

}  // namespace
}  // namespace overlab::fuzz
