// The vector types. Each isa_*.cpp includes this after it defines kVectorBytes, then adds `load`
// and `store` for float16, then includes walk.h.

#define ALWAYS_INLINE inline __attribute__((always_inline))

template <class T, int bytes>
struct VectorOf {
  typedef T type __attribute__((vector_size(bytes)));
};
template <class T, int bytes = kVectorBytes>
using Vector = typename VectorOf<T, bytes>::type;

template <class R>
constexpr int kLanes = kVectorBytes / sizeof(R);

// Two vectors of floats, which is what one vector of 16-bit elements widens to. The kernel steps by this.
template <class R>
struct Pack {
  Vector<R> low, high;
};
template <class T>
constexpr int64_t kStep = 2 * kLanes<Real<T>>;

template <class R>
ALWAYS_INLINE Pack<R> operator+(Pack<R> a, Pack<R> b) {
  return {a.low + b.low, a.high + b.high};
}
template <class R>
ALWAYS_INLINE Pack<R> operator-(Pack<R> a, Pack<R> b) {
  return {a.low - b.low, a.high - b.high};
}
template <class R>
ALWAYS_INLINE Pack<R> operator*(Pack<R> a, Pack<R> b) {
  return {a.low * b.low, a.high * b.high};
}

template <class R>
ALWAYS_INLINE Pack<R> broadcast(R value) {
  return {value - Vector<R>{}, value - Vector<R>{}};
}

template <class V>
ALWAYS_INLINE V load_bytes(const void* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}
template <class V>
ALWAYS_INLINE void store_bytes(void* to, V value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class R>
ALWAYS_INLINE Pack<R> load_reals(const R* from) {
  return {load_bytes<Vector<R>>(from), load_bytes<Vector<R>>(from + kLanes<R>)};
}
template <class R>
ALWAYS_INLINE void store_reals(R* to, Pack<R> values) {
  store_bytes(to, values.low);
  store_bytes(to + kLanes<R>, values.high);
}
ALWAYS_INLINE Pack<float> load(const float* from) { return load_reals(from); }
ALWAYS_INLINE Pack<double> load(const double* from) { return load_reals(from); }
ALWAYS_INLINE void store(float* to, Pack<float> values) { store_reals(to, values); }
ALWAYS_INLINE void store(double* to, Pack<double> values) { store_reals(to, values); }

template <class V, int... index>
ALWAYS_INLINE V shuffle(V a, V b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, index...);
#else
  return __builtin_shuffle(a, b, decltype(a < b){index...});
#endif
}

template <class R, int bytes = kVectorBytes>
ALWAYS_INLINE R add_lanes(Vector<R, bytes> vector) {
  if constexpr (bytes == 2 * sizeof(R)) {
    return vector[0] + vector[1];
  } else {
    Vector<R, bytes / 2> halves[2];
    __builtin_memcpy(halves, &vector, bytes);
    return add_lanes<R, bytes / 2>(halves[0] + halves[1]);
  }
}
