// What the code that is built once hands to the code that is built for each instruction set.
#pragma once

// The kernel body's standard headers come in here, ahead of any target pragma: an inline function
// that was compiled for AVX could otherwise be the copy that the linker keeps for everyone.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "plan.h"

namespace compatshim {

// With x the input, g the gradient and a to d the rows of the table:
enum class Formula {
  moments,        // the sums of (x * a + b) and of its square
  gradient_sums,  // the sums of g and of g * (x - a)
  affine,         // result = (x - a) * b + c
  input_gradient  // result = (x - a) * b + c + g * d
};

struct Job {
  const Plan& plan;
  Formula formula;
  DType dtype;
  std::array<char*, kOperands> data;  // the table holds Real<T>, in rows of plan.table_length()
  int64_t first_tile, end_tile;
  double* sums;   // two such rows, added to
  char* staging;  // kStagingBytes for each staged operand
};

struct InstructionSet {
  const char* name;
  int64_t vector_bytes;
  void (*run)(const Job&);
};

extern const InstructionSet kPortable, kAvx2, kAvx512, kNeon;

// Those that this build has and this CPU can run.
std::vector<const InstructionSet*> usable_instruction_sets();

}  // namespace compatshim
