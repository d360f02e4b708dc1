// The tiles of a plan.

struct Tile {
  Axis planes, rows, columns;
  std::array<int64_t, kOperands> offsets;
};

// Counts through the tiles of a plan, columns fastest.
class TileCursor {
 public:
  TileCursor(const Plan& plan, int64_t index) : plan_(plan) {
    for (int axis = kColumns; axis >= 0; --axis) {
      const int64_t blocks = divide_up(plan.axes[axis].size, plan.block[axis]);
      start_[axis] = index % blocks * plan.block[axis];
      index /= blocks;
    }
  }

  Tile next() {
    Tile tile{clipped(kPlanes), clipped(kRows), clipped(kColumns), {}};
    for (int axis = 0; axis < kMaxRank; ++axis)
      for (int operand = 0; operand < kOperands; ++operand)
        tile.offsets[operand] += start_[axis] * plan_.axes[axis].strides[operand];
    for (int axis = kColumns; axis >= 0 && (start_[axis] += plan_.block[axis]) >= plan_.axes[axis].size; --axis)
      start_[axis] = 0;
    return tile;
  }

 private:
  Axis clipped(int axis) const {
    return {std::min(plan_.block[axis], plan_.axes[axis].size - start_[axis]), plan_.axes[axis].strides};
  }

  const Plan& plan_;
  std::array<int64_t, kMaxRank> start_;
};

// Whether each row starts where the one before it ended, in the first `operands` operands.
inline bool rows_abut(const Tile& tile, int operands) {
  for (int operand = 0; operand < operands; ++operand)
    if (tile.rows.strides[operand] != tile.columns.size * tile.columns.strides[operand]) return false;
  return true;
}

inline void join_rows(Tile& tile) {
  for (int round = 0; round < 2; ++round) {
    if (tile.rows.size > 1 && !rows_abut(tile, kOperands)) return;
    tile.columns.size *= tile.rows.size;
    tile.rows = tile.planes;
    tile.planes = {};
  }
}
