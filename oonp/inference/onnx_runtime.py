"""Executes a model's exported graphs in ONNX Runtime, on a CPU and without torch."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
import onnxruntime

from oonp.model.artifacts import ModelArtifacts
from oonp.model.quantization import SCALE_SUFFIX, WEIGHT_BITS, dequantize_weight
from oonp.text.subwords import Windows

_MAX_THREADS_PER_WINDOW = 4


class OnnxRuntime:
    """Each window is encoded by a call of its own, so documents share neither padding nor an int8 activation scale."""

    chunk_size = 512

    def __init__(self, artifacts: ModelArtifacts, thread_count: int) -> None:
        onnxruntime.disable_telemetry_events()
        self.config = artifacts.manifest.model
        self._thread_count = thread_count
        self._executor = ThreadPoolExecutor(thread_count)
        self._window_thread_count = min(thread_count, _MAX_THREADS_PER_WINDOW)
        keys = [("encode_window", self._window_thread_count), *((function, 1) for function in artifacts.graphs)]
        # A session copies its weights, so `artifacts` is released with the last factory.
        self._factories = {key: partial(_Session, artifacts, *key) for key in keys}
        self._sessions: dict[tuple[str, int], _Session] = {}
        self._lock = Lock()

    def start_encoding(self, windows: Windows) -> Callable[[], np.ndarray]:
        # Many windows are fastest with one core each, and a single window with several.
        if len(windows.ids) == 1 or self._thread_count == 1:
            session = self._get_session("encode_window", self._window_thread_count)
            outputs: Iterator[np.ndarray] = map(session, windows.ids)
        else:
            outputs = self._executor.map(self._get_session("encode_window", 1), windows.ids)

        def pool_tokens() -> np.ndarray:
            pooled, offset = self.create_zeros(windows.token_rows.shape[1], self.config.width), 0
            for subwords in outputs:
                for rows in windows.token_rows:
                    start, end = rows.searchsorted([offset, offset + len(subwords)])
                    pooled[start:end] += subwords[rows[start:end] - offset]
                offset += len(subwords)
            return np.multiply(pooled, 0.5, out=pooled)

        return pool_tokens

    def run(self, function: str, *arguments: Any) -> Any:
        return self._get_session(function, 1)(*arguments)

    def create_zeros(self, row_count: int, width: int) -> np.ndarray:
        return np.zeros((row_count, width), np.float32)

    def to_numpy(self, array: np.ndarray) -> np.ndarray:
        return array

    def _get_session(self, function: str, thread_count: int) -> _Session:
        with self._lock:
            if (key := (function, thread_count)) not in self._sessions:
                self._sessions[key] = self._factories[key]()
                del self._factories[key]
            return self._sessions[key]


class _Session:
    def __init__(self, artifacts: ModelArtifacts, function: str, thread_count: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count
        options.log_severity_level = 3
        # Each session's arena would keep the memory of its largest call, and input shapes rarely repeat.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if artifacts.manifest.weight_bits > WEIGHT_BITS:
            options.add_session_config_entry("session.x64quantprecision", "1")
        # A graph that takes a matrix's scale takes the matrix as int8.
        names, weights = artifacts.manifest.graph_weights[function], artifacts.weights
        arrays = [weights[name] if name + SCALE_SUFFIX in names else dequantize_weight(weights, name) for name in names]
        values = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, arrays)]
        if names:
            options.add_external_initializers(names, values)
        self._session = onnxruntime.InferenceSession(
            artifacts.graphs[function],
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is several times slower than its parts
        )
        self._input_names = [node.name for node in self._session.get_inputs()]

    def __call__(self, *arguments: Any) -> Any:
        outputs = self._session.run(None, dict(zip(self._input_names, _flatten(arguments), strict=True)))
        return outputs[0] if len(outputs) == 1 else outputs


def _flatten(values: tuple[Any, ...]) -> list[np.ndarray]:
    return [array for value in values for array in (_flatten(value) if isinstance(value, tuple) else (value,))]
