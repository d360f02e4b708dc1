"""Runs each snippet that comes on stdin as old code. Prints, as JSON, what it gave or where it was stopped."""

import json
import linecache
import sys

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import nn
from torchvision import transforms

from compatshim.era import EraInDoubt, compile_as_old


def outcome(snippet):
    *statements, last = snippet.strip().splitlines()
    names = {"torch": torch, "nn": nn, "F": F, "np": np, "pd": pd, "transforms": transforms, "__name__": "m"}
    torch.manual_seed(0)
    linecache.cache["<snippet>"] = 0, None, snippet.strip().splitlines(True), "<snippet>"  # For TorchScript.
    try:
        exec(compile_as_old("\n".join([*statements, f"result = {last}"]), "<snippet>"), names)
    except EraInDoubt as doubt:
        return {"choices": doubt.choices, "message": str(doubt)}
    except torch.jit.Error as refusal:
        return {"message": str(refusal)}
    return repr(names["result"])


print(json.dumps({snippet: outcome(snippet) for snippet in json.load(sys.stdin)}))
