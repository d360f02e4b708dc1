// Training reads its operands twice. Taking a few channels at a time lets the second read come from the cache.
#pragma once

#include <functional>
#include <initializer_list>

#include "pass.h"

namespace compatshim {

struct ChannelGroup {
  int64_t first, count;

  // The group's part of a tensor, or of a vector with this many values for each channel. Absent stays absent.
  Tensor of(Tensor tensor, int64_t per_channel = 1) const;
};

// Calls `work` for groups that cover the channels, perhaps from several threads at once. Where groups
// would not pay, there is just one. The first tensor is the input; the others may be absent.
void for_channel_groups(const Machine& machine, std::initializer_list<const Tensor*> tensors,
                        const std::function<void(const Machine&, ChannelGroup)>& work);

}  // namespace compatshim
