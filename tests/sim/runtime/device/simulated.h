#pragma once

#include "sim/runtime/device/device.h"
#include "sim/runtime/simulator.h"

namespace overlab::test {

/// It has two devices.
sim::Simulator& simulator();
/// The last thing that it refused to guess at.
std::string& unsupported();

}  // namespace overlab::test
