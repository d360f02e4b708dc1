// Compiles the functions between the two macros for an instruction set that the command line does not enable.
#pragma once

#define COMPATSHIM_PRAGMA(text) _Pragma(#text)

#ifdef __clang__
#define BEGIN_TARGET(features) \
  COMPATSHIM_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET COMPATSHIM_PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(features) COMPATSHIM_PRAGMA(GCC push_options) COMPATSHIM_PRAGMA(GCC target(features))
#define END_TARGET COMPATSHIM_PRAGMA(GCC pop_options)
#endif
