#include "batch_norm.h"

#include <cmath>

#include "checks.h"
#include "groups.h"
#include "moments.h"

namespace compatshim {
namespace {

void check(const Forward& call) {
  check_input(call.input);
  check_result("output", call.output, call.input);
  const int64_t channels = call.input.channels();
  check_vector("running_mean", call.running_mean, channels);
  check_vector("running_var", call.running_var, channels);
  check_vector("weight", call.weight, channels);
  check_vector("bias", call.bias, channels);
  check_vector("saved", call.saved, kSavedPerChannel * channels);
  require(call.training || (call.running_mean && call.running_var), "evaluation", "needs the running statistics");
}

void check(const Backward& call) {
  check_input(call.input);
  check_like_input("grad_output", call.grad_output, call.input);
  if (call.grad_input) check_result("grad_input", call.grad_input, call.input);
  const int64_t channels = call.input.channels();
  require(bool(call.saved), "saved", "is missing");
  check_vector("saved", call.saved, kSavedPerChannel * channels);
  check_vector("weight", call.weight, channels);
  check_vector("grad_weight", call.grad_weight, channels);
  check_vector("grad_bias", call.grad_bias, channels);
}

enum SavedPart { kRoundedMean, kRestOfMean, kInverseStd };

Tensor part_of(Tensor saved, SavedPart part) {
  saved.sizes[0] /= kSavedPerChannel;
  saved.data += part * saved.strides[0] * size_of(saved.dtype);
  saved.strides[0] *= kSavedPerChannel;
  return saved;
}

Moments running_moments(const Forward& call) {
  const int64_t channels = call.input.channels();
  return {split_means(read_vector(call.running_mean, channels, 0), PerChannel(channels), call.input.dtype),
          read_vector(call.running_var, channels, 0)};
}

void update_running(const Forward& call, const Moments& batch) {
  const int64_t channels = call.input.channels();
  const double count = call.input.count() / channels, unbias = count / (count - 1);
  PerChannel mean = read_vector(call.running_mean, channels, 0), variance = read_vector(call.running_var, channels, 0);
  for (int64_t c = 0; c < channels; ++c) {
    mean[c] = (1 - call.momentum) * mean[c] + call.momentum * (batch.means.rounded[c] + batch.means.rest[c]);
    variance[c] = (1 - call.momentum) * variance[c] + call.momentum * (batch.variance[c] * unbias);
  }
  write_vector(call.running_mean, mean);
  write_vector(call.running_var, variance);
}

void forward_channels(const Machine& machine, const Forward& call) {
  const int64_t channels = call.input.channels();
  const Moments moments = call.training ? measure_moments(machine, call.input) : running_moments(call);
  PerChannel scale = read_vector(call.weight, channels, 1), shift = read_vector(call.bias, channels, 0);
  PerChannel inverse_std(channels);
  for (int64_t c = 0; c < channels; ++c) {
    // As in torch, a constant channel with an eps of 0 trains to its bias, not to NaN.
    const bool constant = call.training && call.eps == 0 && moments.variance[c] == 0;
    inverse_std[c] = constant ? 0 : 1 / std::sqrt(moments.variance[c] + call.eps);
    scale[c] *= inverse_std[c];
    shift[c] -= moments.means.rest[c] == 0 ? 0 : moments.means.rest[c] * scale[c];
  }
  run_pass(machine, Formula::affine, call.input, {}, call.output, {&moments.means.rounded, &scale, &shift});
  if (call.training) update_running(call, moments);
  if (call.saved) {
    write_vector(part_of(call.saved, kRoundedMean), moments.means.rounded);
    write_vector(part_of(call.saved, kRestOfMean), moments.means.rest);
    write_vector(part_of(call.saved, kInverseStd), inverse_std);
  }
}

void backward_channels(const Machine& machine, const Backward& call) {
  const int64_t channels = call.input.channels();
  const PerChannel mean = read_vector(part_of(call.saved, kRoundedMean), channels, 0);
  const PerChannel rest = read_vector(part_of(call.saved, kRestOfMean), channels, 0);
  const PerChannel inverse_std = read_vector(part_of(call.saved, kInverseStd), channels, 0);

  PerChannel grad_weight, grad_bias;
  if (call.training || call.grad_weight || call.grad_bias) {
    ChannelSums sums = run_pass(machine, Formula::gradient_sums, call.input, call.grad_output, {}, {&mean});
    grad_bias = std::move(sums.first);
    grad_weight = std::move(sums.second);
    for (int64_t c = 0; c < channels; ++c)
      grad_weight[c] = (grad_weight[c] - (rest[c] == 0 ? 0 : rest[c] * grad_bias[c])) * inverse_std[c];
    write_vector(call.grad_weight, grad_weight);
    write_vector(call.grad_bias, grad_bias);
  }
  if (!call.grad_input) return;

  PerChannel scale = read_vector(call.weight, channels, 1), slope(channels), shift(channels);
  for (int64_t c = 0; c < channels; ++c) scale[c] *= inverse_std[c];
  if (!call.training) {
    const PerChannel& zero = shift;
    run_pass(machine, Formula::affine, call.grad_output, {}, call.grad_input, {&zero, &scale, &zero});
    return;
  }
  const double count = call.input.count() / channels;
  for (int64_t c = 0; c < channels; ++c) {
    slope[c] = -scale[c] * inverse_std[c] * grad_weight[c] / count;
    shift[c] = -scale[c] * grad_bias[c] / count - slope[c] * rest[c];
  }
  run_pass(machine, Formula::input_gradient, call.input, call.grad_output, call.grad_input,
           {&mean, &slope, &shift, &scale});
}

}  // namespace

void forward(const Machine& machine, const Forward& call) {
  check(call);
  if (!call.training) return forward_channels(machine, call);
  for_channel_groups(machine, {&call.input, &call.output}, [&](const Machine& share, ChannelGroup group) {
    forward_channels(share, {group.of(call.input), group.of(call.output), group.of(call.weight), group.of(call.bias),
                             group.of(call.running_mean), group.of(call.running_var),
                             group.of(call.saved, kSavedPerChannel), call.training, call.momentum, call.eps});
  });
}

void backward(const Machine& machine, const Backward& call) {
  check(call);
  for_channel_groups(
      machine, {&call.input, &call.grad_output, &call.grad_input}, [&](const Machine& share, ChannelGroup group) {
        backward_channels(share,
                          {group.of(call.input), group.of(call.grad_output), group.of(call.saved, kSavedPerChannel),
                           group.of(call.weight), group.of(call.grad_input), group.of(call.grad_weight),
                           group.of(call.grad_bias), call.training});
      });
}

}  // namespace compatshim
