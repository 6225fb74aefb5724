#include "sim/ptx/cases/forms.h"

namespace overlab::ptx::test {

std::vector<Case> form_cases() {
  std::vector<Case> all;
  for (const auto family :
       {integer_forms, bit_forms, float_forms, half_forms, conversion_forms, comparison_forms,
        memory_forms, ordering_forms, async_copy_forms, mbarrier_forms, warp_forms}) {
    for (const Forms& forms : family()) {
      for (Case& one : cases_of(forms)) all.push_back(std::move(one));
    }
  }
  return all;
}

}  // namespace overlab::ptx::test
