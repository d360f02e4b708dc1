// The kernel in the compiler's generic vectors, for any CPU.
#include "job.h"

// The cross-check sets 64, to run the body at AVX-512's width on a CPU that lacks it.
#ifndef COMPATSHIM_PORTABLE_BYTES
#define COMPATSHIM_PORTABLE_BYTES 16
#endif

namespace compatshim {
namespace {

constexpr int kVectorBytes = COMPATSHIM_PORTABLE_BYTES, kTransposeBytes = 16;
#include "body/pack.h"

using Floats = Vector<float>;
using Words = Vector<uint32_t>;
using Halves = Vector<uint16_t, kVectorBytes / 2>;

Words load_halves(const void* from) { return __builtin_convertvector(load_bytes<Halves>(from), Words); }
void store_halves(void* to, Words words) { store_bytes(to, __builtin_convertvector(words, Halves)); }

Pack<float> load(const Float16* from) {
  return {float16_to_float<Floats>(load_halves(from)), float16_to_float<Floats>(load_halves(from + kLanes<float>))};
}

void store(Float16* to, Pack<float> values) {
  store_halves(to, float_to_float16<Words>(values.low));
  store_halves(to + kLanes<float>, float_to_float16<Words>(values.high));
}

#include "body/walk.h"

}  // namespace

const InstructionSet kPortable{"scalar", kVectorBytes, run};

}  // namespace compatshim
