"""ONNX Runtime, with its telemetry off. Import it from here only."""

import os

# Its official builds otherwise report to Microsoft. The variable must be set before the library is loaded.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime


def open_session(path: os.PathLike[str]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # There is a worker for each core already.
    slower = ["SkipLayerNormFusion"]  # On a CPU, the fused step takes several times as long as the two that it joins.
    return onnxruntime.InferenceSession(os.fspath(path), options, ["CPUExecutionProvider"], disabled_optimizers=slower)
