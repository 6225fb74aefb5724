#pragma once

#include <string>

namespace overlab::record {

/// "cudaErrorInvalidValue". The driver API numbers its errors alike.
std::string error_name(int error);

}  // namespace overlab::record
