// Before torch 1.7, `full` gave the default dtype for an integer too.
#pragma once
#ifdef COMPATSHIM_BEFORE_TORCH_1_7
// What torch's header includes is read first, so that the macro below reaches only its own lines.
#include <ATen/Context.h>
#include <ATen/DeviceGuard.h>
#include <ATen/TensorUtils.h>
#include <ATen/TracerMode.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/full_ops.h>

namespace at {
namespace compatshim_ops {
using namespace _ops;

struct full : _ops::full {
  template <class Size, class... Options>
  static Tensor call(Size size, const Scalar &value, c10::optional<ScalarType> dtype, Options... options) {
    return _ops::full::call(size, value, dtype.value_or(c10::get_default_dtype_as_scalartype()), options...);
  }
};
}  // namespace compatshim_ops
}  // namespace at

#define _ops compatshim_ops
#include_next <ATen/ops/full.h>
#undef _ops
#else
#include_next <ATen/ops/full.h>
#endif
