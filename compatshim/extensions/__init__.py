"""Headers and flags with which old C++, CUDA and Cython build unedited. See docs/extensions.md."""
