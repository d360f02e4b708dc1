#include "pass.h"

#include <limits>
#include <memory>

#include "threads.h"

namespace compatshim {
namespace {

// Uninitialized memory that starts on a cache line.
class Scratch {
 public:
  explicit Scratch(int64_t bytes) : memory_(new char[bytes + kCacheLine]) {}
  char* data() const { return memory_.get() + -reinterpret_cast<uintptr_t>(memory_.get()) % kCacheLine; }

 private:
  std::unique_ptr<char[]> memory_;
};

template <class R>
void fill_table(const Plan& plan, std::initializer_list<const PerChannel*> table, R* to) {
  for (const PerChannel* row : table) {
    // A NaN loses its payload here, which is what lets the rounding to bfloat16 do without a test for NaN.
    const auto entry = [](double value) { return value == value ? R(value) : std::numeric_limits<R>::quiet_NaN(); };
    if (plan.spread == 1) {
      std::transform(row->begin(), row->end(), to, entry);
    } else {
      for (size_t channel = 0; channel < row->size(); ++channel)
        std::fill_n(to + channel * plan.spread, plan.spread, entry((*row)[channel]));
    }
    for (int64_t repeat = 1; repeat < plan.repeats; ++repeat) std::copy_n(to, plan.period, to + repeat * plan.period);
    to += plan.table_length();
  }
}

void add_by_channel(const Plan& plan, const double* from, PerChannel& sums) {
  for (int64_t repeat = 0; repeat < plan.repeats; ++repeat)
    for (int64_t copy = 0; copy < plan.spread; ++copy)
      for (size_t channel = 0; channel < sums.size(); ++channel)
        sums[channel] += from[repeat * plan.period + channel * plan.spread + copy];
}

}  // namespace

ChannelSums run_pass(const Machine& machine, Formula formula, const Tensor& input, const Tensor& gradient,
                     const Tensor& result, std::initializer_list<const PerChannel*> table) {
  const int64_t real_bytes = input.dtype == DType::float64 ? sizeof(double) : sizeof(float);
  const int64_t step = 2 * machine.instruction_set->vector_bytes / real_bytes;
  const Plan plan = make_plan(input, gradient, result, step, machine.threads);
  const int64_t length = plan.table_length();

  const Scratch entries(table.size() * length * real_bytes);
  if (input.dtype == DType::float64) {
    fill_table(plan, table, reinterpret_cast<double*>(entries.data()));
  } else {
    fill_table(plan, table, reinterpret_cast<float*>(entries.data()));
  }

  // Each share has cache lines of its own for its sums, then its staging buffers.
  const int64_t sums_bytes = (2 * length * sizeof(double) / kCacheLine + 2) * kCacheLine;
  const int64_t buffers = plan.staged[kGradient] ? 2 : plan.staged[kInput];
  const int64_t share_bytes = sums_bytes + buffers * kStagingBytes;
  const Scratch scratch(plan.shares * share_bytes);
  const auto sums_of = [&](int64_t share) { return reinterpret_cast<double*>(scratch.data() + share * share_bytes); };
  const auto first_tile = [&](int64_t share) {
    return plan.tiles / plan.shares * share + std::min(share, plan.tiles % plan.shares);
  };

  run_shares(plan.shares, machine.threads, [&](int64_t share) {
    if (!result) std::fill_n(sums_of(share), 2 * length, 0.0);
    machine.instruction_set->run({plan,
                                  formula,
                                  input.dtype,
                                  {input.data, gradient.data, result.data, entries.data()},
                                  first_tile(share),
                                  first_tile(share + 1),
                                  sums_of(share),
                                  scratch.data() + share * share_bytes + sums_bytes});
  });
  if (result) return {};

  // In a fixed order, so that the bits do not depend on which thread finished first.
  ChannelSums sums{PerChannel(input.channels()), PerChannel(input.channels())};
  for (int64_t share = 0; share < plan.shares; ++share) {
    add_by_channel(plan, sums_of(share), sums.first);
    add_by_channel(plan, sums_of(share) + length, sums.second);
  }
  return sums;
}

}  // namespace compatshim
