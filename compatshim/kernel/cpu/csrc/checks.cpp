#include "checks.h"

#include <stdexcept>
#include <string>

namespace compatshim {
namespace {

// Leaves room to multiply a count by an element size or a block size.
constexpr int64_t kMaxCount = int64_t{1} << 56;

void check_extent(const char* name, const Tensor& tensor) {
  int64_t count = 1, last = 0;
  for (int axis = 0; axis < tensor.rank; ++axis) {
    const int64_t size = tensor.sizes[axis], stride = tensor.strides[axis];
    require(size > 0, name, "is empty");
    require(stride >= 0, name, "has a negative stride");
    int64_t reach;
    const bool overflows = __builtin_mul_overflow(count, size, &count) ||
                           __builtin_mul_overflow(size - 1, stride, &reach) ||
                           __builtin_add_overflow(last, reach, &last);
    require(!overflows && count < kMaxCount && last < kMaxCount, name, "is too large");
  }
  require(tensor.data && last < tensor.capacity, name, "reaches beyond its storage");
  require(reinterpret_cast<uintptr_t>(tensor.data) % size_of(tensor.dtype) == 0, name, "is misaligned");
}

bool is_dense(const Tensor& tensor) {
  int64_t span = 1;
  for (int round = 0; round < tensor.rank; ++round)
    for (int axis = 0; axis < tensor.rank; ++axis)
      if (tensor.strides[axis] == span) span *= tensor.sizes[axis];
  return span == tensor.count();
}

}  // namespace

void require(bool condition, const char* name, const char* complaint) {
  if (!condition) throw std::invalid_argument(std::string(name) + " " + complaint);
}

void check_input(const Tensor& input) {
  require(input.rank > kChannelAxis, "input", "has no channel axis");
  check_extent("input", input);
}

void check_like_input(const char* name, const Tensor& tensor, const Tensor& input) {
  require(tensor.rank == input.rank && tensor.sizes == input.sizes, name, "does not have the input's sizes");
  require(tensor.dtype == input.dtype, name, "does not have the input's dtype");
  check_extent(name, tensor);
}

void check_result(const char* name, const Tensor& tensor, const Tensor& input) {
  check_like_input(name, tensor, input);
  require(is_dense(tensor), name, "has gaps or overlaps");
}

void check_vector(const char* name, const Tensor& vector, int64_t length) {
  if (!vector) return;
  if (vector.rank != 1 || vector.sizes[0] != length)
    throw std::invalid_argument(std::string(name) + " should be a vector of " + std::to_string(length) + " elements");
  check_extent(name, vector);
}

}  // namespace compatshim
