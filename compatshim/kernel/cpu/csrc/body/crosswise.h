// Writes a tile of which one operand lies crosswise: its elements are adjacent down the rows, not along them.
// Blocks of it are transposed in registers on their way to the formula, so nothing is staged.

// A block has this many rows and columns: one vector of either.
template <class T>
constexpr int kBlockSide = kVectorBytes / sizeof(T);
constexpr int kSquaresPerVector = kVectorBytes / kSquareBytes;

// The even or the odd squares of a, then those of b.
template <bool odd, class V, int... half>
ALWAYS_INLINE V alternate_squares(V a, V b, std::integer_sequence<int, half...>) {
  using Halves = Vector<uint64_t>;
  return V(shuffle<Halves, (half / 2 * 4 + 2 * odd + half % 2)...>(Halves(a), Halves(b)));
}

// Square j of vector i changes places with square i of vector j.
template <class V>
ALWAYS_INLINE void exchange_squares(V (&vectors)[kSquaresPerVector]) {
  constexpr auto halves = std::make_integer_sequence<int, 2 * kSquaresPerVector>{};
#pragma GCC unroll 2
  for (int round = 1; round < kSquaresPerVector; round *= 2) {
    V mixed[kSquaresPerVector];
#pragma GCC unroll 2
    for (int i = 0; i < kSquaresPerVector / 2; ++i) {
      mixed[i] = alternate_squares<false>(vectors[2 * i], vectors[2 * i + 1], halves);
      mixed[i + kSquaresPerVector / 2] = alternate_squares<true>(vectors[2 * i], vectors[2 * i + 1], halves);
    }
#pragma GCC unroll 4
    for (int i = 0; i < kSquaresPerVector; ++i) vectors[i] = mixed[i];
  }
}

// One vector of elements as a pack. Those of 32 and 64 bits fill only half of it.
template <class T, class V>
ALWAYS_INLINE Pack<Real<T>> widen(V elements) {
  if constexpr (sizeof(T) == 2) {
    return load(reinterpret_cast<const T*>(&elements));
  } else {
    return {Vector<T>(elements), Vector<T>(elements)};
  }
}

template <class T>
ALWAYS_INLINE void store_one_vector(T* to, Pack<Real<T>> values) {
  if constexpr (sizeof(T) == 2) {
    store(to, values);
  } else {
    store_bytes(to, values.low);
  }
}

template <class F, bool varying, class T>
ALWAYS_INLINE void write_block(const T* crosswise, int64_t column_stride, const Rows<T>& rows, Row<T> row,
                               Lookaheads& ahead, Lookahead& input_ahead) {
  using V = Vector<BitsOf<T>>;
  constexpr int side = kSide<T, kVectorBytes>;
  V squares[kSquaresPerVector][side];
#pragma GCC unroll 8
  for (int i = 0; i < side; ++i) {
    V columns[kSquaresPerVector];
#pragma GCC unroll 4
    for (int j = 0; j < kSquaresPerVector; ++j) columns[j] = load_bytes<V>(crosswise + (j * side + i) * column_stride);
    exchange_squares(columns);
#pragma GCC unroll 4
    for (int j = 0; j < kSquaresPerVector; ++j) squares[j][i] = columns[j];
  }
  Entries<F, T> entries;
  for (int i = 0; varying && i < F::kEntries; ++i) {
    const Real<T>* entry = row.table + i * row.table_length;
    if constexpr (sizeof(T) == 2) {
      entries.packs[i] = to_pack_order<T>(load(entry));
    } else {
      entries.packs[i] = widen<T>(load_bytes<V>(entry));
    }
  }
#pragma GCC unroll 4
  for (int j = 0; j < kSquaresPerVector; ++j) {
    transpose_squares(squares[j]);
#pragma GCC unroll 8
    for (int i = 0; i < side; ++i) {
      // Line by line: a burst of prefetches would stall the arithmetic.
      if ((j * side + i) * kVectorBytes % kCacheLine == 0) {
        ahead.advance<kCacheLine>();
        if (F::kHasGradient) input_ahead.advance<kCacheLine>();
      }
      if (!varying) entries.share(row);
      // With a gradient, it is the gradient that lies crosswise: the result follows the input.
      const auto transposed = widen<T>(squares[j][i]);
      const auto x = F::kHasGradient ? widen<T>(load_bytes<V>(row.input)) : transposed;
      store_one_vector(row.result, F::apply(x, transposed, entries.packs));
      row.input += rows.strides[kInput], row.result += rows.strides[kResult], row.table += rows.strides[kTable];
    }
  }
}

// The last block of each direction steps back to overlap its neighbour.
template <class F, bool varying, class T>
void write_crosswise(const Rows<T> rows, int64_t column_stride, Lookahead& input_ahead) {
  constexpr int64_t side = kBlockSide<T>;
  Lookaheads ahead = *rows.ahead;
  for (int64_t next_row = 0; next_row < rows.count; next_row += side) {
    const Row<T> first = rows.at(std::min(next_row, rows.count - side));
    for (int64_t next_column = 0; next_column < rows.length; next_column += side) {
      const int64_t column = std::min(next_column, rows.length - side);
      Row<T> row = first;
      row.input += column, row.result += column, row.table += varying * column;
      const T* crosswise = (F::kHasGradient ? first.gradient : first.input) + column * column_stride;
      write_block<F, varying>(crosswise, column_stride, rows, row, ahead, input_ahead);
    }
  }
  *rows.ahead = ahead;
}
