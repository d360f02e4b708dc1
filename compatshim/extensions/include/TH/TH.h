// The errors and matrix products of TH, the C library below torch 1.
#pragma once
#include <ATen/ATen.h>

#include <cstdio>

#define THError(...) TORCH_CHECK(false, ::compatshim::formatted(__VA_ARGS__))
#define THAssert(condition) TORCH_CHECK(condition, "assertion failed: " #condition)
#define THAssertMsg(condition, ...) TORCH_CHECK(condition, ::compatshim::formatted(__VA_ARGS__))
#define THArgCheck(condition, place, ...) \
  TORCH_CHECK(condition, "invalid argument ", place, ": ", ::compatshim::formatted(__VA_ARGS__))

#define THFloatBlas_gemm(...) ::compatshim::gemm<float>(at::kCPU, __VA_ARGS__)
#define THDoubleBlas_gemm(...) ::compatshim::gemm<double>(at::kCPU, __VA_ARGS__)
#define THFloatBlas_gemv(...) ::compatshim::gemv<float>(at::kCPU, __VA_ARGS__)
#define THDoubleBlas_gemv(...) ::compatshim::gemv<double>(at::kCPU, __VA_ARGS__)

namespace compatshim {

inline std::string formatted(const char *text) { return text; }

template <class... Values>
std::string formatted(const char *format, Values... values) {
  char text[2048];
  std::snprintf(text, sizeof text, format, values...);
  return text;
}

// Returns a view of a matrix that is stored by columns, `step` apart, or of the transpose of one.
template <class Real>
at::Tensor matrix(at::Device device, const Real *data, char form, int64_t rows, int64_t columns, int64_t step) {
  bool is_transposed = form != 'n' && form != 'N';
  auto options = at::device(device).dtype(c10::CppTypeToScalarType<Real>::value);
  return at::from_blob(const_cast<Real *>(data), {rows, columns}, {is_transposed ? step : 1, is_transposed ? 1 : step},
                       options);
}

// The routines of BLAS, with their arguments.
template <class Real>
void gemm(at::Device device, char form_a, char form_b, int64_t m, int64_t n, int64_t k, Real alpha, const Real *a,
          int64_t step_a, const Real *b, int64_t step_b, Real beta, Real *c, int64_t step_c) {
  matrix(device, c, 'n', m, n, n == 1 ? m : step_c)
      .addmm_(matrix(device, a, form_a, m, k, step_a), matrix(device, b, form_b, k, n, step_b), beta, alpha);
}

template <class Real>
void gemv(at::Device device, char form, int64_t m, int64_t n, Real alpha, const Real *a, int64_t step_a, const Real *x,
          int64_t step_x, Real beta, Real *y, int64_t step_y) {
  if (form != 'n' && form != 'N') std::swap(m, n);
  matrix(device, y, 't', m, 1, step_y)
      .addmm_(matrix(device, a, form, m, n, step_a), matrix(device, x, 't', n, 1, step_x), beta, alpha);
}

}  // namespace compatshim
