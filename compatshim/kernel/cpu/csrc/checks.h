// Each check throws std::invalid_argument with a message that names the operand.
#pragma once

#include "tensor.h"

namespace compatshim {

// Has a channel axis and at least one element, and lies within its storage.
void check_input(const Tensor& input);
// Has the input's sizes and dtype.
void check_like_input(const char* name, const Tensor& tensor, const Tensor& input);
// The same, with neither gaps nor overlaps.
void check_result(const char* name, const Tensor& tensor, const Tensor& input);
// Is absent, or a vector of this length.
void check_vector(const char* name, const Tensor& vector, int64_t length);
void require(bool condition, const char* name, const char* complaint);

}  // namespace compatshim
