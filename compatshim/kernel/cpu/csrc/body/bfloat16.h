// A bfloat16 is the upper half of a float, so a vector of them widens with no shuffle if the pack
// holds the even elements in `low` and the odd ones in `high`. Table entries are put in that order to match.

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

constexpr auto kFloatLanes = std::make_integer_sequence<int, kLanes<float>>{};

ALWAYS_INLINE Pack<float> load(const BFloat16* from) {
  const auto pairs = load_bytes<Vector<uint32_t>>(from);
  return {Vector<float>(pairs << 16), Vector<float>(pairs & 0xffff0000u)};
}

// The lower half of each word from `lower`, and the upper half from `upper`.
template <int... half>
ALWAYS_INLINE Vector<int16_t> splice(Vector<uint32_t> lower, Vector<uint32_t> upper,
                                     std::integer_sequence<int, half...>) {
  if constexpr (kVectorBytes == 16)
    return Vector<int16_t>((lower & 0xffffu) | (upper & 0xffff0000u));  // SSE2 cannot blend
  return shuffle<Vector<int16_t>, (half + half % 2 * int{sizeof...(half)})...>(Vector<int16_t>(lower),
                                                                               Vector<int16_t>(upper));
}

// Rounds to nearest even. A NaN stays one because nothing in the kernel sets its lower half.
ALWAYS_INLINE void store(BFloat16* to, Pack<float> values) {
  constexpr auto halves = std::make_integer_sequence<int, kLanes<int16_t>>{};
  const auto even = Vector<uint32_t>(values.low), odd = Vector<uint32_t>(values.high);
  const Vector<int16_t> kept = splice(even >> 16, odd, halves), dropped = splice(even, odd << 16, halves);
  if constexpr (kVectorBytes == 64)  // AVX-512 compares without sign, and adds under a mask.
    return store_bytes(
        to, Vector<uint16_t>(dropped | (kept & 1)) > 0x8000 ? Vector<uint16_t>(kept) + 1 : Vector<uint16_t>(kept));
  const auto minus_carry = ((dropped | (kept & 1)) ^ INT16_MIN) > 0;
  store_bytes(to, Vector<uint16_t>(kept) - Vector<uint16_t>(minus_carry));
}

template <int... lane>
ALWAYS_INLINE Pack<float> evens_then_odds(Pack<float> pack, std::integer_sequence<int, lane...>) {
  return {shuffle<Vector<float>, 2 * lane...>(pack.low, pack.high),
          shuffle<Vector<float>, 2 * lane + 1 ...>(pack.low, pack.high)};
}

template <int... lane>
ALWAYS_INLINE Pack<float> alternating(Pack<float> pack, std::integer_sequence<int, lane...>) {
  constexpr int lanes = sizeof...(lane);
  return {shuffle<Vector<float>, lane / 2 + lane % 2 * lanes...>(pack.low, pack.high),
          shuffle<Vector<float>, (lanes + lane) / 2 + lane % 2 * lanes...>(pack.low, pack.high)};
}

// From memory's order to that of a pack loaded from T.
template <class T>
ALWAYS_INLINE Pack<Real<T>> to_pack_order(Pack<Real<T>> pack) {
  if constexpr (std::is_same_v<T, BFloat16>) return evens_then_odds(pack, kFloatLanes);
  return pack;
}

template <class T>
ALWAYS_INLINE Pack<Real<T>> to_memory_order(Pack<Real<T>> pack) {
  if constexpr (std::is_same_v<T, BFloat16>) return alternating(pack, kFloatLanes);
  return pack;
}
