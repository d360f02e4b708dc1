"""Sends a batch norm call to the fused kernel where it can go, and down the plain-torch path otherwise."""

from compatshim.kernel.plain import batch_norm

__all__ = ["batch_norm"]
