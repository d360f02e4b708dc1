"""On PYTHONPATH under `compatshim run`, where the package was installed without its .pth file."""
