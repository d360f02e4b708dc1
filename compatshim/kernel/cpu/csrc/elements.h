// The four element types, and conversions of float16 that work on scalars and on vectors alike.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace compatshim {

// In the order of FLOATING in plain.py.
enum class DType { float16, bfloat16, float32, float64 };

struct Float16 {
  uint16_t bits;
};
struct BFloat16 {
  uint16_t bits;
};

// The type that arithmetic on T is done in.
template <class T>
using Real = std::conditional_t<std::is_same_v<T, double>, double, float>;

// Calls visit with a value of the type that dtype names.
template <class Visit>
auto with_type(DType dtype, Visit visit) {
  if (dtype == DType::float16) return visit(Float16{});
  if (dtype == DType::bfloat16) return visit(BFloat16{});
  if (dtype == DType::float32) return visit(float{});
  return visit(double{});
}

inline int64_t size_of(DType dtype) {
  return with_type(dtype, [](auto element) { return int64_t{sizeof element}; });
}

template <class To, class From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// No step below makes a subnormal float, so flush-to-zero changes nothing.
template <class Floats, class Words>
Floats float16_to_float(Words half) {
  const Words magnitude = (half & 0x7fffu) << 13;
  const Words subnormal = bit_cast<Words>(bit_cast<Floats>(magnitude + (113u << 23)) - 0x1p-14f);
  const Words normal = magnitude + (112u << 23);
  const Words special = magnitude + (224u << 23);
  const Words result = magnitude < (1u << 23) ? subnormal : magnitude < (31u << 23) ? normal : special;
  return bit_cast<Floats>(result | (half & 0x8000u) << 16);
}

template <class Words, class Floats>
Words float_to_float16(Floats value) {
  const Words bits = bit_cast<Words>(value);
  const Words magnitude = bits & 0x7fffffffu;
  // The last place of 0.5f is the least subnormal half, so the addition does the rounding.
  const Words subnormal = bit_cast<Words>(bit_cast<Floats>(magnitude) + 0.5f) - (126u << 23);
  const Words normal = (magnitude - (112u << 23) + 0xfffu + (magnitude >> 13 & 1u)) >> 13;
  const Words special = magnitude > 0x7f800000u ? Words{} + 0x7e00u : Words{} + 0x7c00u;
  const Words result = magnitude < (113u << 23) ? subnormal : magnitude < (143u << 23) ? normal : special;
  return result | (bits >> 16 & 0x8000u);
}

}  // namespace compatshim
