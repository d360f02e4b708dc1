"""Times `compatshim explain` on logs of 100 MB, and takes its peak memory.

python benchmarks/explain.py
"""

import os
import subprocess
import sys
import tempfile

MEGABYTES = 100
MOST_SECONDS, MOST_MEGABYTES = 10, 200
FRAME = '  File "/env/pytorch_lightning/trainer/trainer.py", line 440, in fit\n    results = self.train()\n'
CRASH = "Traceback (most recent call last):\n" + FRAME + "ModuleNotFoundError: No module named 'torch._six'\n"
FILLERS = {
    "training output": "[2024-01-15 10:00:01] epoch 3 [####  ] loss 0.1234 lr 1e-3\n",
    "metrics named error": "step 10 val_error 0.25 mean error: 0.3\n",
    "tracebacks": "Traceback (most recent call last):\n" + FRAME * 30 + "RuntimeError: precision 16 needs a GPU\n",
    "warnings": "a.py:1: UserWarning: ImportError: no kernel image is available\n",
    "one line": "x",
}


def measure(filler):
    with tempfile.TemporaryFile("w+") as log:
        for _ in range(MEGABYTES):
            log.write(filler * (10**6 // len(filler)))
        log.write("\n" + CRASH)
        log.seek(0)
        process = subprocess.Popen([sys.executable, "-m", "compatshim", "explain"], stdin=log, stdout=subprocess.PIPE)
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    assert b"torch.six" in output, output
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main():
    results = {name: measure(filler) for name, filler in FILLERS.items()}
    for name, (seconds, megabytes) in results.items():
        print(f"{name:20} {seconds:5.1f} CPU seconds {megabytes:5.0f} MB")
    print(f"limits: {MOST_SECONDS} seconds and {MOST_MEGABYTES} MB")
    return any(seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES for seconds, megabytes in results.values())


if __name__ == "__main__":
    sys.exit(main())
