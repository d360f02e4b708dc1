#include "groups.h"

#include <atomic>
#include <new>

#include "threads.h"

namespace compatshim {
namespace {

// A group's part of the input should be about this large, and lie in runs that are worth streaming.
constexpr int64_t kGroupBytes = 2 << 20, kMinRunBytes = 4096;
// The least part of the threads' time that whole groups must fill.
constexpr double kMinOccupancy = 0.9;

}  // namespace

Tensor ChannelGroup::of(Tensor tensor, int64_t per_channel) const {
  if (!tensor) return tensor;
  const int axis = tensor.rank == 1 ? 0 : kChannelAxis;
  tensor.data += first * per_channel * tensor.strides[axis] * size_of(tensor.dtype);
  tensor.sizes[axis] = count * per_channel;
  return tensor;
}

void for_channel_groups(const Machine& machine, std::initializer_list<const Tensor*> tensors,
                        const std::function<void(const Machine&, ChannelGroup)>& work) {
  const Tensor& input = **tensors.begin();
  const int64_t channels = input.channels(), element = size_of(input.dtype);
  const int64_t turns = divide_up(input.count() * element, kGroupBytes * machine.threads);
  int64_t size = divide_up(channels, turns * machine.threads);
  for (const Tensor* tensor : tensors) {
    const int64_t stride_bytes = tensor->strides[kChannelAxis] * element;
    if (stride_bytes) size = std::max(size, kMinRunBytes / stride_bytes);
  }
  const int64_t groups = divide_up(channels, size);
  const int64_t room = divide_up(groups, machine.threads) * machine.threads * size;
  if (groups <= machine.threads || channels < kMinOccupancy * room) return work(machine, {0, channels});

  std::atomic<bool> out_of_memory{false};
  run_shares(groups, machine.threads, [&](int64_t group) {
    try {
      work({machine.instruction_set, 1}, {group * size, std::min(size, channels - group * size)});
    } catch (const std::bad_alloc&) {
      out_of_memory = true;
    }
  });
  if (out_of_memory) throw std::bad_alloc();
}

}  // namespace compatshim
