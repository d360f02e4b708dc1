// Batch norm on strided tensors of any floating dtypes. Both functions check their operands first,
// and throw std::invalid_argument with nothing changed.
#pragma once

#include "pass.h"
#include "tensor.h"

namespace compatshim {

// `saved` is a float64 vector with three values for each channel in turn: the rounded mean, the rest
// of the mean, and the inverse standard deviation.
constexpr int64_t kSavedPerChannel = 3;

struct Forward {
  Tensor input, output;
  Tensor weight, bias, running_mean, running_var, saved;  // each may be absent
  bool training;
  double momentum, eps;
};

struct Backward {
  Tensor input, grad_output, saved;
  Tensor weight, grad_input, grad_weight, grad_bias;  // each may be absent
  bool training;
};

void forward(const Machine& machine, const Forward& call);
void backward(const Machine& machine, const Backward& call);

}  // namespace compatshim
