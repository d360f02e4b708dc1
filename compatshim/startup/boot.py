"""What compatshim.pth and compatshim.start import. It lies outside the package, since importing that activates it."""

import os
import sys

value = os.environ.get("COMPATSHIM", "").strip().lower()
if not value and (os.environ.get("COMPATSHIM_ERA") or os.environ.get("COMPATSHIM_DEVICE")):
    value = "1"
if value in ("1", "true", "yes", "on"):
    __import__("compatshim.cli.run.inside" if "COMPATSHIM_RUN" in os.environ else "compatshim")
elif value not in ("", "0", "false", "no", "off"):
    sys.stderr.write(f"compatshim: COMPATSHIM={os.environ['COMPATSHIM']!r} is neither on (1) nor off (0); ignored\n")


def started() -> None:
    """Do nothing more than the import has done. A .start file has to name a function."""
