#pragma once
#include <c10/macros/Macros.h>

template <class Integer>
C10_HOST_DEVICE inline Integer THCCeilDiv(Integer dividend, Integer divisor) {
  return (dividend + divisor - 1) / divisor;
}

template <class Integer>
C10_HOST_DEVICE inline Integer THCRoundUp(Integer value, Integer step) {
  return THCCeilDiv(value, step) * step;
}
