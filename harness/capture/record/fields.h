#pragma once

#include <array>
#include <cstring>
#include <span>

#include "capture/record/request.h"

// CUPTI hands over a call's arguments as a struct with one member for each. The structs are named
// after toolkit versions, and a traced program may be built with any toolkit, so they are read
// by position: a function's signature is a list of fields.
namespace overlab::record {

class Cursor {
 public:
  explicit Cursor(const void* params) : bytes_(static_cast<const char*>(params)) {}

  template <typename T>
  T next() {
    offset_ = (offset_ + alignof(T) - 1) / alignof(T) * alignof(T);
    T value;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer, and is what is copied
    constexpr std::size_t size = sizeof(T);
    std::memcpy(&value, bytes_ + offset_, size);
    offset_ += size;
    return value;
  }

 private:
  const char* bytes_;
  std::size_t offset_ = 0;
};

/// Reads one argument into the request, or notes what the function's name implies.
using Field = void (*)(Cursor&, Request&);

// Arguments that are, or point to, CUDA's structs. A null pointer is left for CUDA to refuse.
namespace fields {

void direction(Cursor&, Request&);
void pitched_target(Cursor&, Request&);
void extent(Cursor&, Request&);
void channel_format(Cursor&, Request&);
void copy_3d(Cursor&, Request&);
void copy_3d_peer(Cursor&, Request&);
void launch_config(Cursor&, Request&);
void attribute(Cursor&, Request&);
void ipc_handle(Cursor&, Request&);
void instantiate_options(Cursor&, Request&);
void kernel_node(Cursor&, Request&);
void fill_node(Cursor&, Request&);
void allocation_node(Cursor&, Request&);
void any_node(Cursor&, Request&);
void driver_copy_2d(Cursor&, Request&);
void driver_copy_3d(Cursor&, Request&);
void driver_launch_config(Cursor&, Request&);
void driver_kernel_node(Cursor&, Request&);
void driver_any_node(Cursor&, Request&);

}  // namespace fields

/// Tells one cudaIpcEventHandle_t from another. It is never 0, and fits a call's `size`.
std::uint64_t digest_of_ipc_handle(const void* handle);

/// Launches and streams share one list of attributes, which both APIs number and lay out alike.
/// `value` points to a cudaLaunchAttributeValue.
void read_attribute(int id, const void* value, Attributes& attributes);

/// `list` points to cudaLaunchAttributes. A null one is left for CUDA to refuse.
Attributes read_attributes(const void* list, unsigned count);

/// Functions that take the same arguments to the same end.
struct Signature {
  std::string_view names;  ///< separated by spaces
  Verb verb = Verb::other;
  std::array<Field, 11> fields{};  ///< those after the last that matters are left out
};

std::span<const Signature> signatures();

}  // namespace overlab::record
