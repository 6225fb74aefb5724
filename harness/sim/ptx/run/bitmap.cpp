#include "sim/ptx/run/bitmap.h"

namespace overlab::ptx {

void Bitmap::Page::set_across(u64* word, u64 first, u64 count) {
  for (; first + count > 64; first = 0) {
    *word++ |= ~u64{0} << first;
    count -= 64 - first;
  }
  *word |= ~u64{0} >> (64 - count);
}

Bitmap::Page Bitmap::Page::refined() const {
  if (shift == 0) return *this;
  Page fine = {.words = std::vector<u64>(words.size() * 4), .shift = 0};
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (u64 rest = words[i]; rest != 0; rest &= rest - 1) {
      fine.set((i * 64 + std::countr_zero(rest)) * 4, 4);
    }
  }
  return fine;
}

void Bitmap::mark(u64 offset, u64 size) {
  while (size > 0) {
    const u64 index = offset / page_bytes;
    const u64 part = std::min(size, page_bytes - offset % page_bytes);
    if (index >= pages_.size()) pages_.resize(index + 1);
    Page& page = pages_[index];
    if (page.words.empty()) {
      page.words.resize(round_up(std::min(page_bytes, size_ - index * page_bytes), 256) / 256);
    }
    if ((offset | part) % 4 != 0 && page.shift != 0) page = page.refined();
    page.set(offset % page_bytes >> page.shift, part >> page.shift);
    offset += part;
    size -= part;
  }
}

bool Bitmap::overlaps(const Bitmap& other) const {
  const auto meet = [](const Page& a, const Page& b) {
    u64 common = 0;
    for (std::size_t i = 0; i < a.words.size(); ++i) common |= a.words[i] & b.words[i];
    return common != 0;
  };
  for (std::size_t i = 0; i < std::min(pages_.size(), other.pages_.size()); ++i) {
    const Page& a = pages_[i];
    const Page& b = other.pages_[i];
    if (a.words.empty() || b.words.empty()) continue;
    if (a.shift == b.shift ? meet(a, b) : meet(a.refined(), b.refined())) return true;
  }
  return false;
}

void Bitmap::absorb(Bitmap& other) {
  if (pages_.size() < other.pages_.size()) pages_.resize(other.pages_.size());
  for (std::size_t i = 0; i < other.pages_.size(); ++i) {
    Page& to = pages_[i];
    Page& from = other.pages_[i];
    if (from.words.empty()) continue;
    if (to.words.empty()) {
      to = std::move(from);
      continue;
    }
    if (to.shift > from.shift) to = to.refined();
    if (from.shift > to.shift) from = from.refined();
    for (std::size_t word = 0; word < to.words.size(); ++word) to.words[word] |= from.words[word];
  }
  other.pages_.clear();
}

void Bitmap::copy_marked(u64 page, const std::byte* from, std::byte* to) const {
  if (page >= pages_.size()) return;
  const Page& marks = pages_[page];
  for (u64 byte = 0; byte < marks.words.size() * 64 << marks.shift; ++byte) {
    if (marks.has(byte >> marks.shift)) to[byte] = from != nullptr ? from[byte] : std::byte{0};
  }
}

Touched Bitmap::touched(u64 address, Access access) const {
  const u32 shift = std::ranges::min_element(pages_, {}, &Page::shift)->shift;
  const std::size_t page_words = (page_bytes >> shift) / 64;
  const auto first = std::ranges::find_if(pages_, [](auto& page) { return !page.words.empty(); });

  std::vector<u64> words;
  words.reserve((pages_.end() - first - 1) * page_words + pages_.back().words.size() * 4);
  for (auto page = first; page != pages_.end(); ++page) {
    words.resize((page - first) * page_words);
    const std::vector<u64> part = page->shift == shift ? page->words : page->refined().words;
    words.insert(words.end(), part.begin(), part.end());
  }
  while (words.back() == 0) words.pop_back();
  const auto blank =
      std::ranges::find_if(words, [](u64 word) { return word != 0; }) - words.begin();
  words.erase(words.begin(), words.begin() + blank);
  return {.allocation = address,
          .access = access,
          .base = address + (first - pages_.begin()) * page_bytes + (blank * 64 << shift),
          .bytes_per_bit = 1U << shift,
          .words = std::move(words)};
}

}  // namespace overlab::ptx
