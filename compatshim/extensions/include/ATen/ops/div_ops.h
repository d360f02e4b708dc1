// Before torch 1.7, the quotient of two integer tensors was an integer, rounded towards zero. Every way to write a
// division (`/`, `/=`, div, div_) ends in one of these operators, so they are what is exchanged.
#pragma once
#include_next <ATen/ops/div_ops.h>

#ifdef COMPATSHIM_BEFORE_TORCH_1_7
#include <c10/core/ScalarType.h>

namespace at {
namespace _ops {

// These are templates because Tensor is only declared at this point.
template <class Value>
auto compatshim_is_integer(const Value &tensor) -> decltype(tensor.scalar_type(), true) {
  return c10::isIntegralType(tensor.scalar_type(), true);
}
template <class Value>
auto compatshim_is_integer(const Value &scalar) -> decltype(scalar.isIntegral(true)) {
  return scalar.isIntegral(true);
}

template <class Plain, class Rounding>
struct compatshim_division : Plain {
  template <class Dividend, class Divisor>
  static decltype(auto) call(Dividend &&dividend, const Divisor &divisor) {
    if (compatshim_is_integer(dividend) && compatshim_is_integer(divisor))
      return Rounding::call(dividend, divisor, "trunc");
    return Plain::call(dividend, divisor);
  }
};

using compatshim_div_Tensor = compatshim_division<div_Tensor, div_Tensor_mode>;
using compatshim_div__Tensor = compatshim_division<div__Tensor, div__Tensor_mode>;
using compatshim_div_Scalar = compatshim_division<div_Scalar, div_Scalar_mode>;
using compatshim_div__Scalar = compatshim_division<div__Scalar, div__Scalar_mode>;

}  // namespace _ops
}  // namespace at

#define div_Tensor compatshim_div_Tensor
#define div__Tensor compatshim_div__Tensor
#define div_Scalar compatshim_div_Scalar
#define div__Scalar compatshim_div__Scalar
#endif
