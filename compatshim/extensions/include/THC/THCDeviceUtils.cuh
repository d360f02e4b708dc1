#pragma once
#include <ATen/cuda/DeviceUtils.cuh>

#include "rounding.h"
