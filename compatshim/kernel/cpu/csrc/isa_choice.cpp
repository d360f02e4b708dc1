#include "job.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace compatshim {

std::vector<const InstructionSet*> usable_instruction_sets() {
  std::vector<const InstructionSet*> usable{&kPortable};
#if defined(__x86_64__)
  // Older compilers' __builtin_cpu_supports does not know F16C.
  unsigned eax, ebx, ecx, edx;
  const bool f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
  if (f16c && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    usable.push_back(&kAvx2);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw")) usable.push_back(&kAvx512);
  }
#elif defined(__aarch64__)
  usable.push_back(&kNeon);
#endif
  return usable;
}

}  // namespace compatshim
