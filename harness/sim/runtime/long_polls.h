#pragma once

namespace overlab::sim {

/// While the clocks are hurried, a loop must be seen to poll millions of times before it can be
/// taken never to give up. So most of its queries are answered "not ready" at once, and not
/// recorded. Call this first in a query of this stream or event.
bool skips_query(const void* handle);

}  // namespace overlab::sim
