// One pass of a formula over whole tensors.
#pragma once

#include <initializer_list>

#include "job.h"
#include "tensor.h"

namespace compatshim {

struct Machine {
  const InstructionSet* instruction_set;
  int threads;
};

struct ChannelSums {
  PerChannel first, second;
};

// `table` holds the formula's a, b and so on. A formula with a result returns no sums.
ChannelSums run_pass(const Machine& machine, Formula formula, const Tensor& input, const Tensor& gradient,
                     const Tensor& result, std::initializer_list<const PerChannel*> table);

}  // namespace compatshim
