# The body of compatshim.pth. Importing the package would activate it, so the value is judged here.
import os
import sys

value = os.environ["COMPATSHIM"].strip().lower()
if value in ("1", "true", "yes", "on"):
    __import__("compatshim.cli.run.inside" if "COMPATSHIM_RUN" in os.environ else "compatshim")
elif value not in ("", "0", "false", "no", "off") and not hasattr(sys, "_compatshim_warned"):
    vars(sys)["_compatshim_warned"] = True  # A virtual environment's .pth files run twice.
    sys.stderr.write(f"compatshim: COMPATSHIM={os.environ['COMPATSHIM']!r} is neither on (1) nor off (0); ignored\n")
