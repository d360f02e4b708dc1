// What AVX2 and AVX-512 share: both transpose two squares at a time.

constexpr int kTransposeBytes = 32;

// An insertion from memory, which GCC does not find from generic vector code.
ALWAYS_INLINE __m256i load_two_squares(const void* left, const void* right) {
  return _mm256_inserti128_si256(_mm256_castsi128_si256(load_bytes<__m128i>(left)), load_bytes<__m128i>(right), 1);
}
