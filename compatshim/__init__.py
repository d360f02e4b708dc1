"""Run pinned research code on another PyTorch release."""

__version__ = "0.1.0"
