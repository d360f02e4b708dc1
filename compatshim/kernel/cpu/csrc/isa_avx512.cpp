// The kernel for AVX-512 F and BW.
#ifdef __x86_64__
#include <immintrin.h>

#include "job.h"
#include "target.h"

namespace compatshim {
BEGIN_TARGET("avx512f,avx512bw,avx2,f16c,fma")
namespace {

constexpr int kVectorBytes = 64;
#include "body/pack.h"
#include "body/x86.h"

Pack<float> load(const Float16* from) {
  return {_mm512_cvtph_ps(load_bytes<__m256i>(from)), _mm512_cvtph_ps(load_bytes<__m256i>(from + 16))};
}

void store(Float16* to, Pack<float> values) {
  store_bytes(to, _mm512_cvtps_ph(values.low, _MM_FROUND_TO_NEAREST_INT));
  store_bytes(to + 16, _mm512_cvtps_ph(values.high, _MM_FROUND_TO_NEAREST_INT));
}

#include "body/walk.h"

}  // namespace
END_TARGET

const InstructionSet kAvx512{"avx512", kVectorBytes, run};

}  // namespace compatshim
#endif
