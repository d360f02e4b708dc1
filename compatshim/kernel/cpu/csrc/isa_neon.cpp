// The kernel for 64-bit Arm, where every CPU has NEON.
#ifdef __aarch64__
#include <arm_neon.h>

#include "job.h"

namespace compatshim {
namespace {

constexpr int kVectorBytes = 16, kTransposeBytes = 16;
#include "body/pack.h"

Pack<float> load(const Float16* from) {
  const auto halves = load_bytes<float16x8_t>(from);
  return {vcvt_f32_f16(vget_low_f16(halves)), vcvt_high_f32_f16(halves)};
}

void store(Float16* to, Pack<float> values) {
  store_bytes(to, vcvt_high_f16_f32(vcvt_f16_f32(values.low), values.high));
}

#include "body/walk.h"

}  // namespace

const InstructionSet kNeon{"neon", kVectorBytes, run};

}  // namespace compatshim
#endif
