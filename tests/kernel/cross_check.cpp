// Checks the kernel without Python, so that it can run under an emulator: seeded shapes and strides
// against double precision, forward and backward, on each instruction set. See cross_check.sh.
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>

#include "batch_norm.h"

using namespace compatshim;

namespace {

constexpr int kCases = 400;
constexpr int64_t kMaxElements = 70000;
constexpr double kEps = 1e-5;

std::mt19937 generator;

int64_t below(int64_t limit) { return generator() % limit; }

class Array {
 public:
  // Random values, with the axes in a random order. Unless dense, some axes are padded or stepped.
  Array(DType dtype, const std::vector<int64_t>& sizes, bool dense, double centre = 0) {
    tensor.dtype = dtype;
    tensor.rank = sizes.size();
    std::vector<int> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), generator);
    int64_t span = 1;
    for (const int axis : order) {
      if (!dense && below(8) == 0) span *= 2;
      tensor.sizes[axis] = sizes[axis];
      tensor.strides[axis] = span;
      span *= sizes[axis] + (!dense && below(8) == 0);
    }
    tensor.capacity = span;
    memory_.resize(span * size_of(dtype));
    tensor.data = memory_.data();
    PerChannel values(span);
    for (double& value : values) value = centre + below(1 << 20) * 0x1p-19 - 1;
    write_vector(flat(), values);
  }

  // In row-major order.
  PerChannel values() const {
    const PerChannel stored = read_vector(flat(), tensor.capacity, 0);
    PerChannel ordered(tensor.count());
    for (size_t index = 0; index < ordered.size(); ++index) {
      int64_t offset = 0, rest = index;
      for (int axis = tensor.rank - 1; axis >= 0; rest /= tensor.sizes[axis--])
        offset += rest % tensor.sizes[axis] * tensor.strides[axis];
      ordered[index] = stored[offset];
    }
    return ordered;
  }

  Tensor tensor;

 private:
  Tensor flat() const { return {tensor.data, tensor.dtype, 1, {tensor.capacity}, {1}, tensor.capacity}; }
  std::vector<char> memory_;
};

std::vector<int64_t> random_sizes() {
  constexpr int64_t choices[] = {2, 3, 4, 7, 8, 9, 16, 17, 31, 32, 33, 64, 65, 130, 257, 1100};
  std::vector<int64_t> sizes(2 + below(4));
  int64_t count = 1;
  for (int64_t& size : sizes) {
    size = choices[below(std::size(choices))];
    if (count * size > kMaxElements) size = 2;
    count *= size;
  }
  std::shuffle(sizes.begin(), sizes.end(), generator);
  return sizes;
}

// Whether `got` is `want` rounded to the dtype, but for the arithmetic's error on terms of this size.
bool rounds_to(double got, double want, double terms, DType dtype) {
  constexpr double half_ulp[] = {0x1p-11, 0x1p-8, 0x1p-24, 0x1p-53};
  const double working = dtype == DType::float64 ? 0x1p-42 : 0x1p-19;
  return std::fabs(got - want) <= half_ulp[int(dtype)] * std::fabs(want) + working * terms;
}

bool passes(const Machine& machine, DType dtype, bool training) {
  const std::vector<int64_t> sizes = random_sizes();
  const int64_t channels = sizes[kChannelAxis];
  const Array x(dtype, sizes, false, 2), g(dtype, sizes, false), y(dtype, sizes, true), dx(dtype, sizes, true);
  const auto per_channel = [&](int64_t length) { return Array(DType::float64, {length}, false, 2); };
  const Array weight = per_channel(channels), mean = per_channel(channels), variance = per_channel(channels);
  const Array saved = per_channel(kSavedPerChannel * channels);
  const PerChannel xs = x.values(), gs = g.values(), weights = weight.values();
  PerChannel means = mean.values(), variances = variance.values();
  forward(machine,
          {x.tensor, y.tensor, weight.tensor, {}, mean.tensor, variance.tensor, saved.tensor, training, 1, kEps});
  backward(machine, {x.tensor, g.tensor, saved.tensor, weight.tensor, dx.tensor, {}, {}, training});

  const int64_t inner = xs.size() / sizes[0] / channels;
  const auto average = [&](auto term) {
    PerChannel sums(channels);
    for (size_t i = 0; i < xs.size(); ++i) sums[i / inner % channels] += term(i, i / inner % channels);
    for (double& sum : sums) sum /= sizes[0] * inner;
    return sums;
  };
  if (training) {
    means = average([&](size_t i, int64_t) { return xs[i]; });
    variances = average([&](size_t i, int64_t c) { return (xs[i] - means[c]) * (xs[i] - means[c]); });
  }
  const auto normal = [&](size_t i, int64_t c) { return (xs[i] - means[c]) / std::sqrt(variances[c] + kEps); };
  const PerChannel level = average([&](size_t i, int64_t) { return training * gs[i]; });
  const PerChannel tilt = average([&](size_t i, int64_t c) { return training * gs[i] * normal(i, c); });

  const PerChannel ys = y.values(), dxs = dx.values();
  for (size_t i = 0; i < xs.size(); ++i) {
    const int64_t c = i / inner % channels;
    const double scale = weights[c] / std::sqrt(variances[c] + kEps), reach = std::fabs(normal(i, c)) + 1;
    if (!rounds_to(ys[i], normal(i, c) * weights[c], reach * weights[c], dtype)) return false;
    if (!rounds_to(dxs[i], (gs[i] - level[c] - normal(i, c) * tilt[c]) * scale, reach * scale, dtype)) return false;
  }
  return true;
}

}  // namespace

int main() {
  int failures = 0;
  for (const InstructionSet* instruction_set : usable_instruction_sets()) {
    int right = 0;
    for (int seed = 0; seed < kCases; ++seed) {
      generator.seed(seed);
      if (passes({instruction_set, 1 + seed % 3}, DType(seed % 4), seed / 4 % 2)) {
        ++right;
      } else {
        std::printf("%s: wrong at seed %d\n", instruction_set->name, seed);
      }
    }
    std::printf("%s, %d-byte vectors: %d of %d cases right\n", instruction_set->name,
                int(instruction_set->vector_bytes), right, kCases);
    failures += kCases - right;
  }
  return failures != 0;
}
