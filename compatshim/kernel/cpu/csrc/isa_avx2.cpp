// The kernel for AVX2 with F16C and FMA.
#ifdef __x86_64__
#include <immintrin.h>

#include "job.h"
#include "target.h"

namespace compatshim {
BEGIN_TARGET("avx2,f16c,fma")
namespace {

constexpr int kVectorBytes = 32;
#include "body/pack.h"
#include "body/x86.h"

Pack<float> load(const Float16* from) {
  return {_mm256_cvtph_ps(load_bytes<__m128i>(from)), _mm256_cvtph_ps(load_bytes<__m128i>(from + 8))};
}

void store(Float16* to, Pack<float> values) {
  store_bytes(to, _mm256_cvtps_ph(values.low, _MM_FROUND_TO_NEAREST_INT));
  store_bytes(to + 8, _mm256_cvtps_ph(values.high, _MM_FROUND_TO_NEAREST_INT));
}

#include "body/walk.h"

}  // namespace
END_TARGET

const InstructionSet kAvx2{"avx2", kVectorBytes, run};

}  // namespace compatshim
#endif
