// Prefetches a tile bit by bit, from inside a loop that is busy with other memory.
// The CPU's own prefetcher cannot follow a transposed tile's short runs.
class Lookahead {
 public:
  Lookahead() = default;

  Lookahead(const char* data, int64_t element, const Tile& tile, Operand operand) {
    struct Extent {
      int64_t stride, size;
    } axes[] = {{tile.columns.strides[operand] * element, tile.columns.size},
                {tile.rows.strides[operand] * element, tile.rows.size},
                {tile.planes.strides[operand] * element, tile.planes.size}};
    if (axes[1].stride < axes[0].stride) std::swap(axes[0], axes[1]);
    run_bytes_ = element;
    const Extent* axis = axes;
    for (; axis != std::end(axes) && (axis->size == 1 || axis->stride < run_bytes_ + kCacheLine); ++axis)
      run_bytes_ += (axis->size - 1) * axis->stride;
    const Extent runs = axis != std::end(axes) ? *axis++ : Extent{0, 1};
    const Extent planes = axis != std::end(axes) ? *axis : Extent{0, 1};
    run_stride_ = runs.stride;
    runs_ = runs_per_plane_ = runs.size;
    plane_gap_ = planes.stride - runs.size * runs.stride;
    later_planes_ = planes.size - 1;
    next_run_ = reinterpret_cast<uintptr_t>(data) + tile.offsets[operand] * element;
  }

  // To be called each time the loop has dealt with this many bytes.
  template <int64_t bytes>
  ALWAYS_INLINE void advance() {
    if (line_ >= end_) {
      if (runs_ == 0) {
        if (later_planes_ == 0) return;
        --later_planes_;
        runs_ = runs_per_plane_;
        next_run_ += plane_gap_;
      }
      --runs_;
      line_ = next_run_ & -kCacheLine;
      end_ = next_run_ + run_bytes_;
      next_run_ += run_stride_;
    }
#pragma GCC unroll 8
    for (int64_t done = 0; done < bytes; done += kCacheLine, line_ += kCacheLine)
      __builtin_prefetch(reinterpret_cast<const void*>(line_), 0, kIntoSecondLevel);
  }

 private:
  // A tile is larger than the first-level cache, and would push the present one out of it.
  static constexpr int kIntoSecondLevel = 2;
  uintptr_t line_ = 0, end_ = 0, next_run_ = 0;
  int64_t run_bytes_ = 0, run_stride_ = 0, runs_ = 0;
  int64_t runs_per_plane_ = 0, plane_gap_ = 0, later_planes_ = 0;
};

// The operands that one loop prefetches.
struct Lookaheads {
  Lookahead first, second;

  template <int64_t bytes>
  ALWAYS_INLINE void advance() {
    first.advance<bytes>();
    second.advance<bytes>();
  }
};
