#include "tensor.h"

#include <cmath>
#include <limits>

namespace compatshim {
namespace {

double widen(double value) { return value; }
double widen(Float16 value) { return float16_to_float<float>(uint32_t{value.bits}); }
double widen(BFloat16 value) { return bit_cast<float>(uint32_t{value.bits} << 16); }

// An inexact result is made odd, so that rounding it again to 16 bits cannot meet a false tie.
float round_to_odd(double value) {
  if (std::isnan(value)) return std::numeric_limits<float>::quiet_NaN();
  const float nearest = static_cast<float>(value);
  if (nearest == value) return nearest;
  const uint32_t truncated = bit_cast<uint32_t>(nearest) - (std::fabs(nearest) > std::fabs(value));
  return bit_cast<float>(truncated | 1u);
}

void narrow(double value, double& to) { to = value; }
void narrow(double value, float& to) { to = static_cast<float>(value); }
void narrow(double value, Float16& to) { to.bits = float_to_float16<uint32_t>(round_to_odd(value)); }
void narrow(double value, BFloat16& to) {
  const uint32_t bits = bit_cast<uint32_t>(round_to_odd(value));
  to.bits = (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
}

}  // namespace

PerChannel read_vector(const Tensor& vector, int64_t count, double absent) {
  PerChannel values(count, absent);
  if (!vector) return values;
  with_type(vector.dtype, [&](auto element) {
    const auto* data = reinterpret_cast<const decltype(element)*>(vector.data);
    for (int64_t i = 0; i < count; ++i) values[i] = widen(data[i * vector.strides[0]]);
  });
  return values;
}

void write_vector(const Tensor& vector, const PerChannel& values) {
  if (!vector) return;
  with_type(vector.dtype, [&](auto element) {
    auto* data = reinterpret_cast<decltype(element)*>(vector.data);
    for (int64_t i = 0; i < vector.sizes[0]; ++i) narrow(values[i], data[i * vector.strides[0]]);
  });
}

}  // namespace compatshim
