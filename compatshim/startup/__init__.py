"""What switches the shim on when Python starts."""
