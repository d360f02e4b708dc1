// Runs work on torch's own OpenMP threads, which would otherwise spin on the cores that ours needed.
#pragma once

#include <cstdint>
#include <functional>

namespace compatshim {

// Looks for OpenMP among the dependencies of a loaded library, whatever a wheel has renamed it to.
// Returns whether it was found. Without it, and after a fork, each call starts threads of its own.
bool borrow_openmp(const char* library);

// Calls work(0) to work(shares - 1), which must not throw, on up to `threads` threads.
void run_shares(int64_t shares, int threads, const std::function<void(int64_t)>& work);

}  // namespace compatshim
