// The arithmetic of the four passes on one pack. `k` holds the table's entries for it.

template <class R>
struct Sums {
  Pack<R> first, second;
};

// A sum's terms are `first` and `first * factor`.
template <class R>
struct Terms {
  Pack<R> first, factor;
};

struct Moments {
  static constexpr bool kHasGradient = false, kSums = true;
  static constexpr int kEntries = 2;
  template <class R>
  static ALWAYS_INLINE Terms<R> apply(Pack<R> x, Pack<R>, const Pack<R>* k) {
    const Pack<R> deviation = x * k[0] + k[1];
    return {deviation, deviation};
  }
};

struct GradientSums {
  static constexpr bool kHasGradient = true, kSums = true;
  static constexpr int kEntries = 1;
  template <class R>
  static ALWAYS_INLINE Terms<R> apply(Pack<R> x, Pack<R> gradient, const Pack<R>* k) {
    return {gradient, x - k[0]};
  }
};

struct Affine {
  static constexpr bool kHasGradient = false, kSums = false;
  static constexpr int kEntries = 3;
  template <class R>
  static ALWAYS_INLINE Pack<R> apply(Pack<R> x, Pack<R>, const Pack<R>* k) {
    return (x - k[0]) * k[1] + k[2];
  }
};

struct InputGradient {
  static constexpr bool kHasGradient = true, kSums = false;
  static constexpr int kEntries = 4;
  template <class R>
  static ALWAYS_INLINE Pack<R> apply(Pack<R> x, Pack<R> gradient, const Pack<R>* k) {
    return (x - k[0]) * k[1] + (gradient * k[3] + k[2]);
  }
};
