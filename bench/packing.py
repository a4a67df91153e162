"""Times `polymath pack` on 70,000 and on 700,000 samples of the MSKE-Dialog paper's shape. It needs 5 GB of disk."""

import tempfile
import time
from pathlib import Path

import paper_corpus
from timing import BUILD, run

if __name__ == "__main__":
    for samples in (70_000, 700_000):
        with tempfile.TemporaryDirectory() as scratch:
            paper_corpus.write(Path(scratch), samples, gap="")
            start = time.perf_counter()
            _, peak = run(BUILD / "polymath", "pack", scratch, "--out", Path(scratch) / "pack.h5")
            print(f"{samples} samples: {time.perf_counter() - start:.1f} s, peak {peak:.0f} MiB")
