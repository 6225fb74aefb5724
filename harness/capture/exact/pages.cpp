#include "capture/exact/pages.h"

#include <algorithm>
#include <bit>
#include <span>

#include "model/footprint.h"

namespace overlab::exact {
namespace {

// Pages are put together in one bitmap, unless that would be mostly empty or too long for a mask.
constexpr std::uint64_t widest_gap = 1 << 20;
constexpr std::uint64_t longest_stretch = 1 << 30;

using Pages = std::span<const Page>;

std::uint64_t start_of(const Page& page) { return page.extent.begin / page_size * page_size; }

void for_each_run(const Page& page, ByteRange range, auto visit) {
  range = {std::max(range.begin, page.extent.begin), std::min(range.end, page.extent.end)};
  if (range.begin >= range.end) return;
  if (page.bits.empty()) return visit(range);
  const std::uint64_t base = page.extent.begin;
  const std::uint64_t limit = range.end - base;
  for (auto first = model::find_bit(page.bits, range.begin - base, true); first < limit;) {
    const std::uint64_t end = model::find_bit(page.bits, first, false);
    visit(ByteRange{base + first, base + std::min(end, limit)});
    first = model::find_bit(page.bits, end, true);
  }
}

/// Joins the runs that go on from one page into the next.
void for_each_run(Pages pages, ByteRange range, auto visit) {
  const auto ends_before = [&](const Page& page) {
    return start_of(page) + page_size <= range.begin;
  };
  ByteRange run;
  auto page = std::ranges::partition_point(pages, ends_before);
  for (; page != pages.end() && start_of(*page) < range.end; ++page) {
    for_each_run(*page, range, [&](ByteRange next) {
      if (next.begin != run.end) {
        if (run.size() > 0) visit(run);
        run.begin = next.begin;
      }
      run.end = next.end;
    });
  }
  if (run.size() > 0) visit(run);
}

void set_bits(std::vector<std::uint64_t>& bits, std::uint64_t first, std::uint64_t end) {
  while (first < end) {
    const std::uint64_t count = std::min(end - first, 64 - first % 64);
    bits[first / 64] |= ~std::uint64_t{0} >> (64 - count) << first % 64;
    first += count;
  }
}

/// Adds the accesses within one region, and returns how many bytes the pages mark there.
std::uint64_t add_accesses(Pages pages, const Region& region, Footprint& footprint) {
  const ByteRange range{region.address, region.end()};
  ByteRange extent{range.end, range.begin};
  std::uint64_t edges = 0;
  std::uint64_t runs = 0;
  std::uint64_t marked = 0;
  for_each_run(pages, range, [&](ByteRange run) {
    extent = {std::min(extent.begin, run.begin), std::max(extent.end, run.end)};
    edges |= run.begin | run.end;
    marked += run.size();
    ++runs;
  });
  if (runs == 0) return 0;

  std::vector<Access> accesses{{.address = extent.begin, .size = marked, .kind = pages[0].kind}};
  if (runs > 1) {
    const int shift = std::countr_zero(edges);  // a bit stands for as many bytes as it can
    std::vector<std::uint64_t> bits(((extent.size() >> shift) + 63) / 64);
    for_each_run(pages, range, [&](ByteRange run) {
      set_bits(bits, (run.begin - extent.begin) >> shift, (run.end - extent.begin) >> shift);
    });
    accesses =
        model::accesses_from_bitmap(extent.begin, std::uint64_t{1} << shift, bits, pages[0].kind);
  }
  for (Access& access : accesses) {
    access.memory = region.memory;
    footprint.accesses.push_back(std::move(access));
  }
  if (region.variable != none) footprint.variables.push_back(region.variable);
  return marked;
}

std::uint64_t bytes_marked(Pages pages) {
  std::uint64_t marked = 0;
  for (const Page& page : pages) {
    if (page.bits.empty()) marked += page.extent.size();
    for (const std::uint64_t word : page.bits) marked += std::popcount(word);
  }
  return marked;
}

Pages first_stretch(Pages pages) {
  std::size_t count = 1;
  for (; count < pages.size(); ++count) {
    const std::uint64_t start = start_of(pages[count]);
    if (pages[count].kind != pages[0].kind || start - start_of(pages[count - 1]) > widest_gap ||
        start - start_of(pages[0]) >= longest_stretch) {
      break;
    }
  }
  return pages.first(count);
}

}  // namespace

Footprint footprint_of(std::vector<Page> pages, const Regions& regions, std::uint64_t version) {
  std::ranges::sort(pages, {},
                    [](const Page& page) { return std::pair(page.kind, page.extent.begin); });
  Footprint footprint;
  for (Pages rest = pages; !rest.empty();) {
    const Pages stretch = first_stretch(rest);
    rest = rest.subspan(stretch.size());
    const ByteRange range{start_of(stretch.front()), start_of(stretch.back()) + page_size};
    std::uint64_t placed = 0;
    for (const Region& region : regions.within(range, version)) {
      placed += add_accesses(stretch, region, footprint);
    }
    footprint.wrote_elsewhere |=
        stretch[0].kind == AccessKind::write && bytes_marked(stretch) > placed;
  }
  return footprint;
}

}  // namespace overlab::exact
