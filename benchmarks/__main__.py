"""Run every benchmark, each in a process of its own: ``python -m benchmarks DATA SPACY_MODEL [--long]``."""

import os
import subprocess
import sys
import tempfile

from benchmarks.pipeline import peer_arguments

_DATA_ONLY = (
    "stages kinds inputs pages language feeds times linking voting sentiment topics stories glosses facts reader trends"
    " clients answers"
)

parser = peer_arguments(__doc__)
parser.add_argument("--long", action="store_true", help="add those that take an hour, servers and 15 GB of disk")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    peer = ["--peer-python", arguments.peer_python]
    runs = {name: [arguments.spacy_model, *peer] for name in ("pipeline", "interfaces")}
    runs |= {"names": ["--spacy-model", arguments.spacy_model, *peer]}
    runs |= {name: [] for name in _DATA_ONLY.split()}
    if arguments.long:
        runs |= {
            "scale": [f"{scratch}/scale"],
            "web": [f"{scratch}/scale"],
            "kb_build": [],
            "kb_full_size": [],
            "cluster": [],
        }
    failed = []
    for name, options in runs.items():
        print(f"\n## {name}\n", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}", arguments.data, *options]
        if subprocess.run(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}).returncode:
            failed.append(name)
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
