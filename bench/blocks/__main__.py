"""The command line."""

import argparse
import json
import sys
import traceback
import warnings
from pathlib import Path

import torch

import libspla

from . import __doc__ as description
from . import attention, layer, spmv
from .table import Table

PARTS = {
    "layer": layer.run,
    "example": layer.run_example,
    "spmv": spmv.run,
    "attention": attention.run,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m bench.blocks",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", default=["layer", "example", "spmv"])
    add("--without", nargs="+", default=[], choices=["cusparse", "torch", "dense", "flex"])
    add("--json", type=Path, metavar="FILE", help="write every measurement there")
    add("--device", default="cuda", choices=["cuda", "cpu"])
    add = parser.add_argument_group("layer").add_argument
    add("--blocks", nargs="+", type=int, default=[8, 16, 32, 64, 128])
    add("--densities", nargs="+", type=int, default=[10, 25, 50], metavar="PERCENT")
    add("--types", nargs="+", default=["bf16"], choices=["bf16", "f16", "f32", "tf32"])
    add("--independent", action="store_true", help="draw each block by itself")
    add("--features", type=int, default=8192)
    add("--batch", type=int, default=4096)
    add = parser.add_argument_group("spmv").add_argument
    add("--small-blocks", nargs="+", type=int, default=[3])
    add("--small-types", nargs="+", default=["f64"], choices=["f32", "f64"])
    add("--columns", nargs="+", type=int, default=[1])
    add("--grid", type=int, default=64)
    add = parser.add_argument_group("attention").add_argument
    add("--attention-blocks", nargs="+", type=int, default=[64, 128])
    add("--sequence", type=int, default=8192)
    add("--tune-flex", action="store_true", help="compile FlexAttention with max-autotune too")
    options = parser.parse_args()
    for part in options.parts:
        if part not in PARTS:
            parser.error(f"there is no part {part!r}; choose from {', '.join(PARTS)}")
    if options.device == "cpu":
        options.without = [*options.without, "cusparse"]
    elif not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU; pass --device cpu, with smaller sizes")
    return options


def main() -> int:
    options = parse_arguments()
    warnings.filterwarnings("ignore", "Sparse BSR|Sparse invariant|bsr_dense_addmm")
    machine = {"device": "CPU", "libspla": libspla.__version__, "torch": str(torch.__version__)}
    if options.device == "cuda":
        torch.cuda.set_stream(torch.cuda.Stream())  # The default stream cannot be captured.
        machine |= {"device": torch.cuda.get_device_name(), "CUDA": torch.version.cuda}
    print(", ".join(f"{name} {value}" for name, value in machine.items()), flush=True)

    tables: list[Table] = []
    complete = True
    for part in options.parts:
        try:
            PARTS[part](options, tables)
        except Exception:
            traceback.print_exc()
            complete = False

    for table in tables:
        print(f"\n{table.markdown()}", flush=True)
    if options.json:
        report = {**machine, "tables": [table.as_json() for table in tables]}
        options.json.write_text(json.dumps(report, indent=1) + "\n")
    return 0 if complete and not any(table.ours_failed for table in tables) else 1


sys.exit(main())
