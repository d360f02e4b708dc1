// Copies a strided plane into a buffer, row by row. Elements are moved as they are, so only their size matters.

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

// Shuffles are cheap only within 16 bytes, so a wider vector transposes several such squares side by side.
constexpr int kSquareBytes = 16;
template <class Bits, int bytes>
constexpr int kSide = std::min(bytes, kSquareBytes) / sizeof(Bits);

// Alternates the elements of a and b, from the lower or the upper half of each square.
template <int side, bool upper, class V, int... lane>
ALWAYS_INLINE V interleave(V a, V b, std::integer_sequence<int, lane...>) {
  return shuffle<V, (lane / side * side + upper * side / 2 + lane % side / 2 + lane % 2 * int{sizeof...(lane)})...>(a,
                                                                                                                    b);
}

// Elements at `data + row * row_stride + column * column_stride`, to be copied to `to + row * pitch + column`.
template <class Bits>
struct Plane {
  const Bits* data;
  int64_t rows, columns, row_stride, column_stride;
  Bits* to;
  int64_t pitch;
};

// Transposes each of the squares that these vectors hold side by side.
template <class V, int side>
ALWAYS_INLINE void transpose_squares(V (&rows)[side]) {
  constexpr auto lanes = std::make_integer_sequence<int, sizeof(V) / sizeof(rows[0][0])>{};
#pragma GCC unroll 3
  for (int round = 1; round < side; round *= 2) {
    V mixed[side];
#pragma GCC unroll 4
    for (int i = 0; i < side / 2; ++i) {
      mixed[2 * i] = interleave<side, false>(rows[i], rows[i + side / 2], lanes);
      mixed[2 * i + 1] = interleave<side, true>(rows[i], rows[i + side / 2], lanes);
    }
#pragma GCC unroll 8
    for (int i = 0; i < side; ++i) rows[i] = mixed[i];
  }
}

template <class Bits, int bytes>
ALWAYS_INLINE void transpose_block(const Bits* from, int64_t column_stride, Bits* to, int64_t pitch) {
  using V = Vector<Bits, bytes>;
  constexpr int side = kSide<Bits, bytes>;
  V rows[side];
#pragma GCC unroll 8
  for (int i = 0; i < side; ++i) {
    if constexpr (bytes <= kSquareBytes) {
      rows[i] = load_bytes<V>(from + i * column_stride);
    } else {
      rows[i] = V(load_two_squares(from + i * column_stride, from + (i + side) * column_stride));
    }
  }
  transpose_squares(rows);
#pragma GCC unroll 8
  for (int i = 0; i < side; ++i) store_bytes(to + i * pitch, rows[i]);
}

// The last block of each direction steps back to overlap its neighbour.
template <class Bits, int bytes>
void transpose(const Plane<Bits> plane, Lookaheads& shared_ahead) {
  constexpr int64_t height = kSide<Bits, bytes>, width = bytes / sizeof(Bits);
  Lookaheads ahead = shared_ahead;
  for (int64_t next_column = 0; next_column < plane.columns; next_column += width) {
    const int64_t column = std::min(next_column, plane.columns - width);
    for (int64_t next_row = 0; next_row < plane.rows; next_row += height) {
      const int64_t row = std::min(next_row, plane.rows - height);
      transpose_block<Bits, bytes>(plane.data + column * plane.column_stride + row, plane.column_stride,
                                   plane.to + row * plane.pitch + column, plane.pitch);
      ahead.advance<height * bytes>();
    }
  }
  shared_ahead = ahead;
}

template <class Bits>
ALWAYS_INLINE void gather(const Plane<Bits> plane, int64_t column_stride) {
  for (int64_t row = 0; row < plane.rows; ++row) {
    const Bits* __restrict from = plane.data + row * plane.row_stride;
    Bits* __restrict to = plane.to + row * plane.pitch;
#pragma GCC unroll 4
    for (int64_t column = 0; column < plane.columns; ++column) to[column] = from[column * column_stride];
  }
}

template <class Bits, int... lane>
void gather_every_other(const Plane<Bits> plane, Lookaheads& shared_ahead, std::integer_sequence<int, lane...>) {
  using V = Vector<Bits, kSquareBytes>;
  constexpr int width = sizeof...(lane);
  const uintptr_t some_rows = 8 * plane.row_stride * sizeof(Bits);
  Lookaheads ahead = shared_ahead;
  for (int64_t row = 0; row < plane.rows; ++row) {
    for (int64_t next = 0; next < plane.columns; next += width) {
      const int64_t column = std::min(next, plane.columns - width);
      const Bits* from = plane.data + row * plane.row_stride + 2 * column;
      // The second load starts one element early, so that it ends on the last one wanted.
      store_bytes(plane.to + row * plane.pitch + column,
                  shuffle<V, 2 * lane + (2 * lane >= width)...>(load_bytes<V>(from), load_bytes<V>(from + width - 1)));
      // The input is too sparse for the arithmetic's lookahead to have covered it.
      __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(from) + some_rows));
      if (next % (4 * width) == 0) ahead.advance<4 * kSquareBytes>();
    }
  }
  shared_ahead = ahead;
}

template <class Bits>
void stage(const Plane<Bits>& plane, Lookaheads& ahead) {
  constexpr int64_t element = sizeof(Bits);
  if (plane.row_stride == 1 && plane.rows * element >= kSquareBytes) {
    if (plane.columns * element >= kTransposeBytes) return transpose<Bits, kTransposeBytes>(plane, ahead);
    if (plane.columns * element >= kSquareBytes) return transpose<Bits, kSquareBytes>(plane, ahead);
  }
  if constexpr (element == 2)
    if (plane.row_stride == 1 && plane.rows >= 4 && plane.columns >= 4) return transpose<Bits, 8>(plane, ahead);
  if (plane.column_stride == 2 && plane.columns * element >= kSquareBytes)
    return gather_every_other(plane, ahead, std::make_integer_sequence<int, kSquareBytes / element>{});
  // The compiler vectorizes a stride that it knows.
  if (plane.column_stride == 0) return gather(plane, 0);
  gather(plane, plane.column_stride);
}

// Short rows stay dense, so that they can be joined. Long ones start an odd number of cache lines
// apart, so that a column of them does not crowd into a few cache sets. That adds at most half.
inline int64_t pitch_bytes(int64_t row_bytes) {
  return row_bytes < 4 * kCacheLine ? row_bytes : (divide_up(row_bytes, kCacheLine) | 1) * kCacheLine;
}
