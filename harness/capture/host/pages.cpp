#include "capture/host/pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace overlab::host {
namespace {

/// Calls `visit(run, value)` for the parts of the map's runs that lie within `range`.
void for_each_part(const auto& map, ByteRange range, auto visit) {
  for (std::uint64_t at = range.begin; at < range.end;) {
    const auto [run, value] = map.at(at);
    visit(ByteRange{at, std::min(run.end, range.end)}, value);
    at = run.end;
  }
}

bool change_protection(ByteRange pages, Use use) {
  constexpr int allowed[] = {PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE};
  void* const first = reinterpret_cast<void*>(pages.begin);
  return mprotect(first, pages.size(), allowed[static_cast<int>(use)]) == 0;
}

}  // namespace

void Pages::set(ByteRange bytes, Busy busy) {
  if (stopped_ || bytes.size() == 0) return;
  bytes_.assign(bytes, busy);
  bytes_.join(bytes);
  const ByteRange first = pages_of({bytes.begin, bytes.begin + 1});
  const ByteRange last = pages_of({bytes.end - 1, bytes.end});
  want(first, busiest_in(first));
  if (first.end < last.begin) want({first.end, last.begin}, busy.use);
  if (first.end <= last.begin) want(last, busiest_in(last));
}

Use Pages::busiest_in(ByteRange page) const {
  Use busiest = Use::none;
  for_each_part(bytes_, page, [&](ByteRange, Busy busy) { busiest = std::max(busiest, busy.use); });
  return busiest;
}

void Pages::want(ByteRange pages, Use use) {
  wanted_.visit(pages, [&](ByteRange run, Use& wanted) {
    if (std::exchange(wanted, use) != use) protect(run, use);
  });
  wanted_.join(pages);
}

ByteRange Pages::closed_around(std::uint64_t address) const {
  const auto [run, use] = wanted_.at(address);
  return stopped_ || use == Use::none ? ByteRange{} : run;
}

void Pages::open(ByteRange bytes, bool for_writing) {
  const ByteRange pages = pages_of(bytes);
  protect(pages, for_writing ? Use::none : Use::read);
  ByteRange& last = opened_[std::max<std::size_t>(opened_count_, 1) - 1];
  if (opened_count_ == opened_.size() || (opened_count_ > 0 && last.end == pages.begin)) {
    last = {std::min(last.begin, pages.begin), std::max(last.end, pages.end)};
  } else {
    opened_[opened_count_++] = pages;
  }
}

void Pages::close_again() {
  while (opened_count_ > 0) close(opened_[--opened_count_]);
}

void Pages::close(ByteRange bytes) {
  for_each_part(wanted_, pages_of(bytes), [&](ByteRange run, Use use) {
    if (use != Use::none) protect(run, use);
  });
}

std::size_t Pages::lend(ByteRange bytes) {
  const std::size_t loan = std::ranges::find(loans_, 0, &ByteRange::end) - loans_.begin();
  if (loan == loans_.size()) {
    failed_ = true;
    open_all();
    return loan;
  }
  for_each_part(wanted_, pages_of(bytes), [&](ByteRange run, Use use) {
    if (use != Use::none) protect(run, Use::none);
  });
  loans_[loan] = pages_of(bytes);
  loan_count_ = std::max(loan_count_, loan + 1);
  return loan;
}

bool Pages::lend_for_good(ByteRange bytes) {
  if (loan_count_ >= loans_.size() / 2) return false;
  lend(bytes);
  return true;
}

void Pages::take_back(std::size_t loan) {
  if (loan == loans_.size()) return;
  const ByteRange pages = std::exchange(loans_[loan], {});
  while (loan_count_ > 0 && loans_[loan_count_ - 1].end == 0) --loan_count_;
  close(pages);
}

void Pages::open_all() {
  if (std::exchange(stopped_, true)) return;
  ++version_;
  for_each_part(wanted_, all_bytes, [](ByteRange run, Use use) {
    if (use != Use::none) change_protection(run, Use::none);
  });
}

void Pages::protect(ByteRange pages, Use use, std::size_t first_loan) {
  if (stopped_ || pages.begin >= pages.end) return;
  for (std::size_t loan = first_loan; loan < loan_count_; ++loan) {
    const ByteRange lent = loans_[loan];
    if (lent.end <= pages.begin || pages.end <= lent.begin) continue;
    protect({pages.begin, lent.begin}, use, loan + 1);
    protect({lent.end, pages.end}, use, loan + 1);
    return;
  }
  ++version_;
  // The system has only so many mappings, and each run of pages is one.
  if (change_protection(pages, use)) return;
  failed_ = true;
  open_all();
}

}  // namespace overlab::host
