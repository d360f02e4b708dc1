// Applies a formula to rows of adjacent elements. In a `varying` row each column has its own table
// entries; otherwise the row shares one set. The last pack of a row steps back to overlap its neighbour.

// A lane adds up about this many terms in working precision before the sum moves on to double.
constexpr int64_t kTermsPerLane = 32;

template <class T>
struct Row {
  const T *input, *gradient;
  T* result;
  const Real<T>* table;
  double* sums;
  int64_t table_length;
};

template <class T>
struct Rows {
  Row<T> first;
  std::array<int64_t, kOperands> strides;
  int64_t count, length;
  Lookaheads* ahead;

  ALWAYS_INLINE Row<T> at(int64_t row) const {
    return {first.input + row * strides[kInput],   first.gradient + row * strides[kGradient],
            first.result + row * strides[kResult], first.table + row * strides[kTable],
            first.sums + row * strides[kTable],    first.table_length};
  }
};

template <class F, class T>
struct Entries {
  Pack<Real<T>> packs[F::kEntries];

  ALWAYS_INLINE void share(const Row<T>& row) {
    for (int i = 0; i < F::kEntries; ++i) packs[i] = broadcast(row.table[i * row.table_length]);
  }
  ALWAYS_INLINE void read(const Row<T>& row, int64_t column) {
    for (int i = 0; i < F::kEntries; ++i) packs[i] = to_pack_order<T>(load(row.table + i * row.table_length + column));
  }
  ALWAYS_INLINE auto apply(const Row<T>& row, int64_t column) const {
    const auto x = load(row.input + column);
    return F::apply(x, F::kHasGradient ? load(row.gradient + column) : x, packs);
  }
};

template <class R>
ALWAYS_INLINE void add(Sums<R>& sums, Terms<R> terms) {
  sums.first = sums.first + terms.first;
  sums.second = sums.second + terms.first * terms.factor;
}

// Zeroes the elements before `first`.
template <class T, class R>
ALWAYS_INLINE Pack<R> keep_from(int64_t first, Pack<R> values) {
  R positions[kStep<T>];
  for (int i = 0; i < kStep<T>; ++i) positions[i] = i;
  const Pack<R> position = to_pack_order<T>(load(positions));
  const Vector<R> zero{};
  return {position.low >= R(first) ? values.low : zero, position.high >= R(first) ? values.high : zero};
}

template <class T, class R>
ALWAYS_INLINE void add_to_doubles(double* sums, Pack<R> values) {
  R lanes[kStep<T>];
  store(lanes, to_memory_order<T>(values));
  for (int lane = 0; lane < kStep<T>; ++lane) sums[lane] += lanes[lane];
}

// Varying rows all have the same entries, for at most kMaxTableColumns columns.
template <class T>
constexpr int64_t kMaxPacks = kMaxTableColumns / kStep<T>;

template <class F, class T>
ALWAYS_INLINE void read_entries(const Rows<T>& rows, Entries<F, T>* entries) {
  for (int64_t next = 0; next < rows.length; next += kStep<T>)
    (entries++)->read(rows.first, std::min(next, rows.length - kStep<T>));
}

// Keeps the lookahead in step with a loop that has just done this many packs.
template <int packs, class F, class T>
ALWAYS_INLINE void keep_pace(Lookaheads& ahead) {
  // Line by line, since the runs of the next tile to be staged may be no longer.
#pragma GCC unroll 8
  for (int64_t bytes = 0; bytes < packs * kStep<T> * int64_t{sizeof(T)}; bytes += kCacheLine) {
    ahead.first.advance<kCacheLine>();
    if (F::kHasGradient) ahead.second.advance<kCacheLine>();
  }
}

template <class F, bool varying, class T>
void write_rows(const Rows<T> rows) {
  constexpr int64_t step = kStep<T>;
  const int64_t last = rows.length - step;
  Entries<F, T> entries[varying ? kMaxPacks<T> : 1];
  if (varying) read_entries(rows, entries);
  Lookaheads ahead = *rows.ahead;
  for (int64_t index = 0; index < rows.count; ++index) {
    const Row<T> row = rows.at(index);
    if (!varying) entries->share(row);
    const Entries<F, T>* pack = entries;
    int64_t column = 0;
    for (; column + step <= last; column += 2 * step, pack += 2 * varying) {
      store(row.result + column, pack[0].apply(row, column));
      store(row.result + column + step, pack[varying].apply(row, column + step));
      keep_pace<2, F, T>(ahead);
    }
    for (; column < rows.length; column += step, pack += varying) {
      store(row.result + std::min(column, last), pack->apply(row, std::min(column, last)));
      keep_pace<1, F, T>(ahead);
    }
  }
  *rows.ahead = ahead;
}

// Here and below, the columns before `skip` are left out.
template <class F, class T>
void sum_shared_rows(const Rows<T> rows, int64_t skip) {
  using R = Real<T>;
  constexpr int64_t step = kStep<T>;
  Lookaheads ahead = *rows.ahead;
  Sums<R> sums{}, others{};  // two chains hide the latency of an addition
  // Short rows of one channel are summed together.
  const int64_t together = rows.strides[kTable] ? 1 : kTermsPerLane / divide_up(rows.length, 2 * step);
  for (int64_t index = 0, waiting = 0; index < rows.count; ++index) {
    const Row<T> row = rows.at(index);
    Entries<F, T> entries;
    entries.share(row);
    for (int64_t column = skip; column < rows.length;) {
      const int64_t end = std::min(rows.length, column + 2 * step * kTermsPerLane);
      for (; column + 2 * step <= end; column += 2 * step) {
        add(sums, entries.apply(row, column));
        add(others, entries.apply(row, column + step));
        keep_pace<2, F, T>(ahead);
      }
      if (column + step <= end) {
        add(sums, entries.apply(row, column));
        column += step;
      }
      if (column < end) {
        const Terms<R> terms = entries.apply(row, end - step);
        const int64_t counted = step - (end - column);
        add(others, {keep_from<T>(counted, terms.first), keep_from<T>(counted, terms.factor)});
        keep_pace<1, F, T>(ahead);
        column = end;
      }
      if (++waiting < together && index + 1 < rows.count) break;
      const Pack<R> first = sums.first + others.first, second = sums.second + others.second;
      row.sums[0] += add_lanes<R>(first.low + first.high);
      row.sums[row.table_length] += add_lanes<R>(second.low + second.high);
      sums = others = Sums<R>{};
      waiting = 0;
    }
  }
  *rows.ahead = ahead;
}

template <int height, class F, class T>
ALWAYS_INLINE void add_varying_rows(const Rows<T>& rows, int64_t index, const Entries<F, T>* entries,
                                    Sums<Real<T>>* partial, Lookaheads& ahead) {
  for (int64_t next = 0; next < rows.length; next += kStep<T>, ++entries, ++partial) {
    const int64_t column = std::min(next, rows.length - kStep<T>);
    Sums<Real<T>> sums = *partial;
#pragma GCC unroll 4
    for (int i = 0; i < height; ++i) add(sums, entries->apply(rows.at(index + i), column));
    *partial = sums;
    keep_pace<height, F, T>(ahead);
  }
}

template <class F, class T>
void sum_varying_rows(const Rows<T> rows, int64_t skip) {
  using R = Real<T>;
  constexpr int64_t step = kStep<T>;
  Entries<F, T> entries[kMaxPacks<T>];
  read_entries(rows, entries);
  Sums<R> partial[kMaxPacks<T>];
  Lookaheads ahead = *rows.ahead;
  for (int64_t index = 0; index < rows.count;) {
    const int64_t end = std::min(rows.count, index + kTermsPerLane);
    for (int64_t pack = 0; pack * step < rows.length; ++pack) partial[pack] = Sums<R>{};
    for (; index + 4 <= end; index += 4) add_varying_rows<4>(rows, index, entries, partial, ahead);
    for (; index < end; ++index) add_varying_rows<1>(rows, index, entries, partial, ahead);

    for (int64_t next = 0; next < rows.length; next += step) {
      const int64_t column = std::min(next, rows.length - step), counted = next - column + skip;
      Sums<R> sums = partial[next / step];
      if (counted) sums = {keep_from<T>(counted, sums.first), keep_from<T>(counted, sums.second)};
      add_to_doubles<T>(rows.first.sums + column, sums.first);
      add_to_doubles<T>(rows.first.sums + rows.first.table_length + column, sums.second);
    }
  }
  *rows.ahead = ahead;
}

template <class F, class T>
ALWAYS_INLINE void run_long_rows(const Rows<T>& rows, bool varying, int64_t skip) {
  if constexpr (F::kSums) {
    varying ? sum_varying_rows<F>(rows, skip) : sum_shared_rows<F>(rows, skip);
  } else {
    varying ? write_rows<F, true>(rows) : write_rows<F, false>(rows);
  }
}

template <class T>
ALWAYS_INLINE void pad(T* pack, const T* from, int64_t length) {
  std::fill_n(pack, kStep<T>, T{});
  std::copy_n(from, length, pack + kStep<T> - length);
}

// Rows shorter than a pack are copied to the end of one, some at a time.
template <class F, class T>
void run_short_rows(const Rows<T>& rows, bool varying) {
  constexpr int64_t step = kStep<T>, batch = kTermsPerLane;
  const int64_t length = rows.length, skip = step - length, table_length = rows.first.table_length;
  T input[batch][step], gradient[batch][step], result[batch][step];
  Real<T> table[F::kEntries][step] = {};
  double sums[2][step] = {};
  for (int i = 0; varying && i < F::kEntries; ++i)
    std::copy_n(rows.first.table + i * table_length, length, table[i] + skip);

  for (int64_t index = 0; index < rows.count; index += batch) {
    Rows<T> padded{rows.at(index),
                   {step, step, step, rows.strides[kTable]},
                   std::min(batch, rows.count - index),
                   step,
                   rows.ahead};
    padded.first.input = input[0], padded.first.gradient = gradient[0], padded.first.result = result[0];
    if (varying) padded.first.table = table[0], padded.first.sums = sums[0], padded.first.table_length = step;
    for (int64_t i = 0; i < padded.count; ++i) {
      pad(input[i], rows.at(index + i).input, length);
      if (F::kHasGradient) pad(gradient[i], rows.at(index + i).gradient, length);
    }
    run_long_rows<F>(padded, varying, skip);
    for (int64_t i = 0; !F::kSums && i < padded.count; ++i)
      std::copy_n(result[i] + skip, length, rows.at(index + i).result);
  }
  for (int64_t column = 0; F::kSums && varying && column < length; ++column) {
    rows.first.sums[column] += sums[0][skip + column];
    rows.first.sums[table_length + column] += sums[1][skip + column];
  }
}

template <class F, class T>
void run_rows(const Rows<T>& rows, bool varying) {
  if (varying && rows.count > 1 && rows.strides[kTable]) {
    for (int64_t index = 0; index < rows.count; ++index)
      run_rows<F>(Rows<T>{rows.at(index), rows.strides, 1, rows.length, rows.ahead}, true);
  } else if (rows.length < kStep<T>) {
    run_short_rows<F>(rows, varying);
  } else {
    run_long_rows<F>(rows, varying, 0);
  }
}
