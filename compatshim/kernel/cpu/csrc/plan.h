// How one pass walks its operands: the order of the axes, the size of a tile, and who takes which tiles.
#pragma once

#include <array>
#include <cstdint>

#include "tensor.h"

namespace compatshim {

// The per-channel table is walked like the tensors, with a stride of 0 on the axes that it ignores.
enum Operand { kInput, kGradient, kResult, kTable, kOperands };

// A tile is a box in the last three axes.
constexpr int kPlanes = 2, kRows = 3, kColumns = 4;

constexpr int64_t kCacheLine = 64;
// An operand whose columns are not adjacent in memory is copied tile by tile into a buffer, with some padding.
constexpr int64_t kStagedTileBytes = 64 * 1024, kStagingBytes = kStagedTileBytes * 3 / 2;
// The longest row of a tile whose table entries change from column to column.
constexpr int64_t kMaxTableColumns = 1024;

inline int64_t divide_up(int64_t total, int64_t part) { return (total + part - 1) / part; }

struct Axis {
  int64_t size = 1;
  std::array<int64_t, kOperands> strides{};
};

struct Plan {
  std::array<Axis, kMaxRank> axes;      // outermost first
  std::array<int64_t, kMaxRank> block;  // a tile's size along each
  std::array<bool, kResult> staged;
  bool crosswise;  // the one staged operand is transposed in registers instead, where a tile is large enough
  int64_t tiles;
  int64_t shares;  // runs of consecutive tiles, one for each thread

  // Short rows are joined to fill the vectors. For that the table holds each channel's entry
  // `spread` times in a row, which makes one period, and the whole period `repeats` times.
  int64_t spread, period, repeats;
  int64_t table_length() const { return period * repeats; }
};

// The gradient and the result may be absent. `step` is how many elements the kernel takes at once.
Plan make_plan(const Tensor& input, const Tensor& gradient, const Tensor& result, int64_t step, int threads);

}  // namespace compatshim
