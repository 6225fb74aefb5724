#pragma once

#include "sim/device/device.h"
#include "sim/simulator.h"

namespace overlab::test {

/// It has two devices.
sim::Simulator& simulator();
/// The last thing that it refused to guess at.
std::string& unsupported();

}  // namespace overlab::test
