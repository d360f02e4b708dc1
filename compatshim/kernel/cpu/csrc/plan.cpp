#include "plan.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace compatshim {
namespace {

// Waking a thread costs about as much as this many elements.
constexpr int64_t kMinShare = 32 * 1024;
constexpr int64_t kTilesPerShare = 8;
constexpr int64_t kUnstagedTile = 64 * 1024;
// Taller tiles read longer runs of a crosswise operand, but write shorter ones.
constexpr int64_t kCrosswiseRows = 64;
// Small planes are transposed whole, so a tile needs only as many as stay in the first-level cache.
constexpr int64_t kSmallPlanesDivisor = 4;

// Puts the axes in the leader's memory order, joins neighbours that every operand steps through
// evenly, and pads with axes of size 1 in front.
std::array<Axis, kMaxRank> order_axes(const std::array<const Tensor*, kTable>& tensors, Operand leader) {
  const auto outwardness = [&](const Axis& axis) {
    return axis.strides[leader] ? axis.strides[leader] : std::numeric_limits<int64_t>::max();
  };
  std::array<Axis, kMaxRank> inner_first;
  int count = 0;
  for (int index = tensors[kInput]->rank - 1; index >= 0; --index) {
    Axis axis{tensors[kInput]->sizes[index]};
    if (axis.size == 1) continue;
    for (int operand = 0; operand < kTable; ++operand) axis.strides[operand] = tensors[operand]->strides[index];
    axis.strides[kTable] = index == kChannelAxis;
    int place = count++;
    for (; place > 0 && outwardness(inner_first[place - 1]) > outwardness(axis); --place)
      inner_first[place] = inner_first[place - 1];
    inner_first[place] = axis;
  }
  std::array<Axis, kMaxRank> axes;
  int last = kMaxRank;
  for (int index = 0; index < count; ++index) {
    const Axis& axis = inner_first[index];
    bool continues = last < kMaxRank;
    for (int operand = 0; continues && operand < kOperands; ++operand)
      continues = axis.strides[operand] == axes[last].size * axes[last].strides[operand];
    if (continues) {
      axes[last].size *= axis.size;
    } else {
      axes[--last] = axis;
    }
  }
  return axes;
}

void lay_out_table(Plan& plan, const Tensor& input, int64_t step) {
  int channel = kColumns;
  int64_t inside = 1;
  for (; channel >= 0 && !plan.axes[channel].strides[kTable]; --channel) inside *= plan.axes[channel].size;
  // Spreading pays only while the table stays much smaller than the input.
  const bool spreads = channel >= 0 && inside < step && inside * input.channels() <= input.count() / 8;
  plan.spread = 1;
  for (int axis = kColumns; spreads && axis >= channel; --axis) {
    plan.axes[axis].strides[kTable] = plan.spread;
    if (axis > channel) plan.spread *= plan.axes[axis].size;
  }
  plan.period = plan.spread * input.channels();
  plan.repeats = 1;
  if (plan.axes[kColumns].strides[kTable] && plan.period < 8 * step && input.count() > 4 * kMaxTableColumns) {
    const int64_t whole_steps = std::lcm(plan.period, step);
    plan.repeats = (whole_steps * divide_up(16 * step, whole_steps)) / plan.period;
    plan.repeats = std::min(plan.repeats, kMaxTableColumns / plan.period);
  }
}

// Makes rows of the axis along which a staged operand is densest. Returns whether that is denser than its columns.
bool choose_rows(Plan& plan, Operand operand) {
  int densest = kColumns;
  for (int axis = kRows; axis >= 0; --axis) {
    const int64_t stride = plan.axes[axis].strides[operand];
    if (stride && stride < plan.axes[densest].strides[operand]) densest = axis;
  }
  if (densest == kColumns) return false;
  std::rotate(plan.axes.begin() + densest, plan.axes.begin() + densest + 1, plan.axes.begin() + kColumns);
  return true;
}

// Whether to transpose in registers. That goes by square blocks, and does twice the part where the last ones overlap.
bool goes_crosswise(const Plan& plan, Operand operand, int64_t element, int64_t step) {
  const Axis &rows = plan.axes[kRows], &columns = plan.axes[kColumns];
  if (!plan.staged[operand] || rows.strides[operand] != 1 || (operand == kGradient && plan.staged[kInput]))
    return false;
  if (rows.strides[kTable] && columns.strides[kTable]) return false;
  const int64_t side = element == 2 ? step : step / 2;
  const double covered = double(divide_up(rows.size, side)) * divide_up(columns.size, side) * side * side;
  // 16-bit elements wait for the arithmetic, and wider ones for memory.
  return covered <= (element == 2 ? 1.2 : 1.6) * rows.size * columns.size;
}

// A block of at most `limit` that cuts `size` into nearly equal parts, in whole grains if it can.
int64_t even_block(int64_t size, int64_t limit, int64_t grain) {
  if (size <= limit) return size;
  if (limit < grain) grain = 1;
  limit = std::max(limit / grain * grain, int64_t{1});
  return divide_up(divide_up(size, divide_up(size, limit)), grain) * grain;
}

void choose_blocks(Plan& plan, int64_t budget, int64_t line, bool transposes) {
  const Axis &rows = plan.axes[kRows], &columns = plan.axes[kColumns];
  // A transposed tile reads whole cache lines down its rows.
  int64_t widest = transposes ? budget / std::min(rows.size, plan.crosswise ? kCrosswiseRows : line) : budget;
  if (columns.strides[kTable]) widest = std::min(widest, kMaxTableColumns);
  plan.block.fill(1);
  plan.block[kColumns] = even_block(columns.size, widest, line);
  int64_t elements = plan.block[kColumns], entries = elements;
  for (const int axis : {kRows, kPlanes}) {
    const bool adds_entries = columns.strides[kTable] && plan.axes[axis].strides[kTable];
    if (transposes && axis == kPlanes) budget /= kSmallPlanesDivisor;
    const int64_t limit = std::min(budget / elements, adds_entries ? kMaxTableColumns / entries : budget);
    plan.block[axis] = even_block(plan.axes[axis].size, limit, transposes && axis == kRows ? line : 1);
    elements *= plan.block[axis];
    if (adds_entries) entries *= plan.block[axis];
  }
}

}  // namespace

Plan make_plan(const Tensor& input, const Tensor& gradient, const Tensor& result, int64_t step, int threads) {
  Plan plan;
  // The result is written in order. A sum has none, and may follow its input.
  plan.axes = order_axes({&input, &gradient, &result}, result ? kResult : kInput);
  lay_out_table(plan, input, step);

  const Axis columns = plan.axes[kColumns];
  plan.staged[kInput] = columns.strides[kInput] != 1;
  plan.staged[kGradient] = gradient && columns.strides[kGradient] != 1;
  const bool transposes = choose_rows(plan, kInput) || choose_rows(plan, kGradient);

  const int64_t element = size_of(input.dtype);
  plan.crosswise = result && goes_crosswise(plan, gradient ? kGradient : kInput, element, step);
  const bool stages = plan.staged[kInput] || plan.staged[kGradient];
  int64_t budget = stages ? kStagedTileBytes / element : kUnstagedTile;
  plan.shares = std::clamp<int64_t>(input.count() / kMinShare, 1, threads);
  if (plan.shares > 1) budget = std::min(budget, input.count() / (plan.shares * kTilesPerShare));
  choose_blocks(plan, budget, kCacheLine / element, transposes);

  plan.tiles = 1;
  for (int axis = 0; axis < kMaxRank; ++axis) plan.tiles *= divide_up(plan.axes[axis].size, plan.block[axis]);
  plan.shares = std::min(plan.shares, plan.tiles);
  return plan;
}

}  // namespace compatshim
