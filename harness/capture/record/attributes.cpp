#include <driver_types.h>

#include <span>

#include "capture/record/fields.h"

namespace overlab::record {
namespace {

/// cudaLaunchAttributeLaunchCompletionEvent, which toolkits before 12.3 lack.
constexpr int launch_completion_event = 12;

}  // namespace

void read_attribute(int id, const void* value, Attributes& attributes) {
  if (value == nullptr) return;
  Cursor cursor(value);
  if (id == cudaLaunchAttributePriority) {
    attributes.priority = cursor.next<int>();
  } else if (id == launch_completion_event) {
    attributes.completion_event = cursor.next<Handle>();
  } else if (id == cudaLaunchAttributeProgrammaticEvent) {
    attributes.programmatic_event = cursor.next<Handle>();
    cursor.next<int>();  // its flags
    attributes.triggers_at_start = cursor.next<int>() != 0;
  }
}

Attributes read_attributes(const void* list, unsigned count) {
  Attributes attributes;
  if (list == nullptr) return attributes;
  for (const auto& one : std::span(static_cast<const cudaLaunchAttribute*>(list), count)) {
    read_attribute(Cursor(&one.id).next<int>(), &one.val, attributes);
  }
  return attributes;
}

}  // namespace overlab::record
