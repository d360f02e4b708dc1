#include "moments.h"

#include <cmath>

namespace compatshim {
namespace {

// The variance is the difference of two sums about a pivot. It loses about three bits once the
// pivot's squared distance from the mean is this many variances, and then the pass is run again.
constexpr double kMaxPivotDistance = 9;
// Scales the largest float down so far that sums of its square stay finite.
constexpr double kShrink = 0x1p-72;
constexpr int kMaxPasses = 3;

double to_working_precision(double value, DType dtype) {
  return dtype == DType::float64 ? value : static_cast<float>(value);
}

// One value of each channel, from `sixths` of the way along every other axis.
PerChannel sample(const Tensor& input, int64_t sixths) {
  int64_t offset = 0;
  for (int axis = 0; axis < input.rank; ++axis)
    if (axis != kChannelAxis) offset += input.sizes[axis] * sixths / 6 * input.strides[axis];
  const Tensor across{input.data + offset * size_of(input.dtype), input.dtype, 1, {}, {input.strides[kChannelAxis]}};
  return read_vector(across, input.channels(), 0);
}

// The median of three values, which one outlier cannot move.
PerChannel guess_pivots(const Tensor& input) {
  PerChannel pivots = sample(input, 1);
  const PerChannel second = sample(input, 3), third = sample(input, 5);
  for (size_t c = 0; c < pivots.size(); ++c) {
    const double median = std::max(std::min(pivots[c], second[c]), std::min(std::max(pivots[c], second[c]), third[c]));
    pivots[c] = std::isfinite(median) ? median : 0;
  }
  return pivots;
}

}  // namespace

Means split_means(PerChannel pivot, PerChannel offset, DType dtype) {
  for (size_t c = 0; c < pivot.size(); ++c) {
    const double rounded = to_working_precision(pivot[c] + offset[c], dtype);
    offset[c] = std::isfinite(rounded) ? (pivot[c] - rounded) + offset[c] : 0;
    pivot[c] = rounded;
  }
  return {std::move(pivot), std::move(offset)};
}

Moments measure_moments(const Machine& machine, const Tensor& input) {
  const int64_t channels = input.channels();
  const double count = input.count() / channels;
  PerChannel pivot = guess_pivots(input), scale(channels, 1), shift(channels), offset(channels), variance(channels);
  for (int pass = 1;; ++pass) {
    for (int64_t c = 0; c < channels; ++c) shift[c] = -pivot[c] * scale[c];
    const ChannelSums sums = run_pass(machine, Formula::moments, input, {}, {}, {&scale, &shift});
    bool settled = true;
    for (int64_t c = 0; c < channels; ++c) {
      const double unscale = scale[c] == 1 ? 1 : 1 / kShrink;
      offset[c] = sums.first[c] / count * unscale;
      variance[c] = std::max(sums.second[c] / count * unscale * unscale - offset[c] * offset[c], 0.0);
      if (pass == kMaxPasses) continue;
      if (!std::isfinite(sums.second[c]) && scale[c] == 1) {
        scale[c] = kShrink;
        settled = false;
      } else if (offset[c] * offset[c] > kMaxPivotDistance * variance[c]) {
        const double nearer = to_working_precision(pivot[c] + offset[c], input.dtype);
        settled &= nearer == pivot[c];
        pivot[c] = nearer;
      }
    }
    if (settled) return {split_means(std::move(pivot), std::move(offset), input.dtype), std::move(variance)};
  }
}

}  // namespace compatshim
