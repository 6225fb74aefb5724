#pragma once

#include "lab_api/work.h"

namespace overlab::lab {
namespace detail {

template <class Body>
__attribute__((flatten)) void plain_loop(Size count, Body body) {
  for (Size index = 0; index < count; ++index) body(index);
}

#ifdef __x86_64__
template <class Body>
__attribute__((flatten, target("avx2"))) void wide_loop(Size count, Body body) {
  for (Size index = 0; index < count; ++index) body(index);
}
#endif

}  // namespace detail

/// Calls `body` for 0 .. count - 1, compiled for the widest vectors that this CPU has. These
/// loops are most of what a check costs beyond its compile.
template <class Body>
void for_each_element(Size count, Body body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return detail::wide_loop(count, body);
#endif
  detail::plain_loop(count, body);
}

}  // namespace overlab::lab
