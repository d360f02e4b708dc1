"""Packages that we supply where they are not installed, as thin adapters over torch. See docs/missing-packages.md."""
