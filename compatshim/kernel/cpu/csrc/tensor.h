// A strided view of someone else's memory.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "elements.h"

namespace compatshim {

constexpr int kMaxRank = 5;
constexpr int kChannelAxis = 1;

struct Tensor {
  char* data = nullptr;
  DType dtype = DType::float32;
  int rank = 0;  // 0 stands for an absent tensor
  std::array<int64_t, kMaxRank> sizes{};
  std::array<int64_t, kMaxRank> strides{};  // in elements
  int64_t capacity = 0;                     // elements that the storage holds from data on

  explicit operator bool() const { return rank != 0; }
  int64_t channels() const { return sizes[kChannelAxis]; }
  int64_t count() const {
    int64_t product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= sizes[axis];
    return product;
  }
};

using PerChannel = std::vector<double>;

// The values of a vector, or `count` times `absent` if there is none.
PerChannel read_vector(const Tensor& vector, int64_t count, double absent);
// Rounds once, to nearest even. An absent vector is left alone.
void write_vector(const Tensor& vector, const PerChannel& values);

}  // namespace compatshim
