#pragma once

#include "capture/exact/table.h"

namespace overlab::exact {

// Entries pass from one running kernel to another, so they must not be read from an SM's own cache.
__device__ inline volatile Word* keys_of(Table& table) {
  return reinterpret_cast<Word*>(&table + 1);
}

__device__ inline volatile Word* bitmap_of(Table& table, unsigned entry) {
  return keys_of(table) + table.entries + Word{entry} * page_words;
}

}  // namespace overlab::exact
