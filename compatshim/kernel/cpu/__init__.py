"""The back end for the CPU, in C++. Importing this package imports neither torch nor the extension."""
