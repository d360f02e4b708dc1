#include "threads.h"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <vector>

namespace compatshim {
namespace {

// GCC's entry point, which LLVM's and Intel's runtimes export as well.
using Parallel = void (*)(void (*body)(void*), void* argument, unsigned threads, unsigned flags);
std::atomic<Parallel> openmp_parallel{nullptr};

struct Queue {
  const std::function<void(int64_t)>& work;
  const int64_t shares;
  std::atomic<int64_t> next{0};
};

// Shares are claimed, so all get done however few threads turn up.
void drain(void* argument) {
  Queue& queue = *static_cast<Queue*>(argument);
  for (int64_t share; (share = queue.next++) < queue.shares;) queue.work(share);
}

void drain_on_new_threads(Queue& queue, int64_t count) {
  const auto start = [](void* argument) -> void* { return drain(argument), nullptr; };
  std::vector<pthread_t> threads(count - 1);
  size_t started = 0;
  while (started < threads.size() && pthread_create(&threads[started], nullptr, start, &queue) == 0) ++started;
  drain(&queue);
  while (started) pthread_join(threads[--started], nullptr);
}

// Whether this process came of a fork with no exec since. Linux keeps a flag for it on the main thread.
bool was_forked() {
#ifdef __linux__
  constexpr unsigned kForkedWithoutExec = 0x40;  // PF_FORKNOEXEC
  char line[1024] = {};
  FILE* file = std::fopen("/proc/self/stat", "re");
  if (!file) return true;
  const size_t length = std::fread(line, 1, sizeof line - 1, file);
  std::fclose(file);
  const char* end_of_name = length ? std::strrchr(line, ')') : nullptr;
  unsigned flags;
  if (!end_of_name || std::sscanf(end_of_name, ") %*c %*d %*d %*d %*d %*d %u", &flags) != 1) return true;
  return flags & kForkedWithoutExec;
#else
  return false;
#endif
}

}  // namespace

bool borrow_openmp(const char* library) {
  // In a forked child libgomp waits for ever for its parent's threads. The fork may come before or after this call.
  void* handle = was_forked() ? nullptr : dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return false;
  pthread_atfork(nullptr, nullptr, [] { openmp_parallel = nullptr; });
  openmp_parallel = reinterpret_cast<Parallel>(dlsym(handle, "GOMP_parallel"));
  return openmp_parallel != nullptr;
}

void run_shares(int64_t shares, int threads, const std::function<void(int64_t)>& work) {
  Queue queue{work, shares};
  if (shares == 1 || threads == 1) {
    drain(&queue);
  } else if (const Parallel parallel = openmp_parallel) {
    // The whole team even for fewer shares: libgomp ends the threads that a smaller team leaves out.
    parallel(drain, &queue, threads, 0);
  } else {
    drain_on_new_threads(queue, std::min<int64_t>(shares, threads));
  }
}

}  // namespace compatshim
