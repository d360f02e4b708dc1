// The mean and variance of each channel, nearly always from a single pass.
#pragma once

#include "pass.h"

namespace compatshim {

// A mean in two parts. The kernel subtracts `rounded`, which its working precision holds exactly,
// and `rest` goes into the constant term, so a large mean costs the result no digits.
struct Means {
  PerChannel rounded, rest;
};

// Splits pivot + offset for an input of this dtype.
Means split_means(PerChannel pivot, PerChannel offset, DType dtype);

struct Moments {
  Means means;
  PerChannel variance;  // biased
};

Moments measure_moments(const Machine& machine, const Tensor& input);

}  // namespace compatshim
