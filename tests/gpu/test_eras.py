"""An era's behaviours on the device's tensors, against what torch 1.4 gave on the CPU."""

import json
import re
import sys

import pytest
from support import ROOT, run

ERA_TESTS = ROOT / "tests" / "era"
#: The parts of snippets.txt whose results do not depend on the device. Ties and random streams do.
SECTIONS = "# Division and promotion", "# Masks", "# Layout", "# In-place writes"
#: Lines that are excused on the CPU, or make tensors in a way that stays on the CPU.
LEFT_OUT = r"^#|rand|np\.|numpy|Tensor\(|nn\."


def snippets():
    for section in (ERA_TESTS / "programs" / "snippets.txt").read_text().split("\n\n"):
        lines = section.splitlines() if section.startswith(SECTIONS) else []
        for above, line in zip(lines, lines[1:]):
            if not above.startswith("# differs") and not re.search(LEFT_OUT, line):
                yield line


def test_snippets_give_their_recorded_values(old):
    entries = map(json.loads, (ERA_TESTS / "recordings" / "torch-1.4.jsonl").read_text().splitlines())
    recorded, lines = {it["name"]: it["gave"] for it in entries if it.get("kind") == "snippets"}, list(snippets())
    expected = {line: recorded[line] for line in lines if line in recorded}
    program = f"""
        import json, torch
        from observe import observed, run_snippet

        torch.set_default_device("cuda")
        print(json.dumps({{line: observed(lambda: run_snippet(line)) for line in {list(expected)!r}}}))
    """
    done = old(program, era="torch-1.4", PYTHONPATH=ERA_TESTS / "programs", COMPATSHIM_OLD=ERA_TESTS / "programs")
    assert len(expected) > 50 and json.loads(done.stdout) == expected


@pytest.mark.matrix
def test_the_demo_gives_its_recorded_losses_with_no_device_named(device):
    project = ROOT / "examples" / "project_2020"
    # cuDNN would otherwise round a convolution's operands to ten bits.
    variables = {"NVIDIA_TF32_OVERRIDE": 0} if device == "cuda" else {"CUDA_VISIBLE_DEVICES": ""}
    done = run(sys.executable, "-B", project / "train.py", COMPATSHIM=1, COMPATSHIM_ERA="torch-1.4", **variables)
    texts = done.stdout, project.with_suffix(".recorded.txt").read_text()
    ours, recorded = ([float(loss) for loss in re.findall(r"loss (\S+)", text)] for text in texts)
    assert ours == pytest.approx(recorded, abs=1e-4)
