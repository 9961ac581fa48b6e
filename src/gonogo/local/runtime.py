"""ONNX Runtime, without its telemetry."""

import functools
import os
from pathlib import Path
from typing import Any

_GPU_PROVIDERS: dict[str, dict[str, str]] = {
    "CUDAExecutionProvider": {"use_tf32": "0"},  # which would round products to ten bits
    "MIGraphXExecutionProvider": {},
    "ROCMExecutionProvider": {},
    "DmlExecutionProvider": {},
}


@functools.cache
def _onnxruntime() -> Any:
    # Its official builds report to Microsoft unless this is set before they are loaded.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # type: ignore[import-untyped]

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def gpu_provider() -> str | None:
    available = _onnxruntime().get_available_providers()
    return next((name for name in _GPU_PROVIDERS if name in available), None)


def open_session(path: Path) -> Any:
    runtime = _onnxruntime()
    options = runtime.SessionOptions()
    options.log_severity_level = 4  # whatever fails is raised too
    options.enable_mem_pattern = False  # it plans anew for each shape, and lengths vary
    # Threads that spin while they wait would take the cores from the application under test.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        options.intra_op_num_threads = int(threads)
    gpu = gpu_provider()
    providers = [*([(gpu, _GPU_PROVIDERS[gpu])] if gpu else []), "CPUExecutionProvider"]
    return runtime.InferenceSession(str(path), options, providers=providers)
