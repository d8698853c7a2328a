#pragma once

namespace fake_cuda {

/// Makes this thread's `n`th `operator new` from now throw, counting from 1. Zero fails none.
void fail_allocation(int n);

/// Whether the failure that `fail_allocation` set up is still to come.
bool allocation_failure_pending();

}  // namespace fake_cuda
