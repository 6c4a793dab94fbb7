"""Safety mode on Qualcomm's own libraries, which then get only the listed calls."""

import json

import numpy as np
import pytest
from onnx import helper

from tests.small_models import results, save, tensor, write_raw

UNHURRIED = ["--safety", "--deadline-ms", "120000", "--load-deadline-ms", "120000"]


@pytest.fixture
def compiled(qtiqnn, qairt_247, tmp_path):
    """A folder with y = x * [[1, 2], [3, -4]] in 8 bits, for the QCS6490, and a list for it."""
    nodes = [helper.make_node("MatMul", ["x", "w"], ["y"])]
    weights = {"w": np.float32([[1, 2], [3, -4]])}
    save(tmp_path / "net.onnx", nodes, [tensor("x", [1, 2])], [tensor("y", [1, 2])], weights)
    write_raw(tmp_path / "x.raw", [1, 2])
    (tmp_path / "list").write_text("x.raw\n")
    qtiqnn("quantize", "net.onnx", "--calibration", "list", "-o", "net.qctx", cwd=tmp_path)
    library = qairt_247 / "libQnnHtp.so"
    qtiqnn("compile", "net.qctx", "--backend", library, "--safety", "-o", "net.bin", cwd=tmp_path)
    return tmp_path


def run(qtiqnn, folder, libraries, *flags, **options):
    arguments = [
        "--model",
        "net.bin",
        "--input_list",
        "list",
        "--backend",
        libraries / "libQnnHtp.so",
    ]
    return qtiqnn("run", *arguments, *flags, cwd=folder, **options)


def test_a_prepared_binary_runs_only_on_its_own_soc(qtiqnn, qairt_247, compiled):
    run(qtiqnn, compiled, qairt_247, *UNHURRIED)
    # Two steps of its range, from -6 to 7.
    found = results(compiled / "output/Result_0")["y.raw"]
    np.testing.assert_allclose(found, [7, -6], atol=2 * 13 / 255)

    other = json.dumps({"devices": [{"soc_id": 39, "dsp_arch": "v68"}]})
    refused = run(qtiqnn, compiled, qairt_247, *UNHURRIED, "--backend-config", other, check=False)
    assert "it is for SoC model 93 with a v68 NPU, but this is SoC model 39" in refused.stderr


def test_a_later_sdk_runs_it_but_not_in_safety_mode(qtiqnn, qairt_251, compiled):
    run(qtiqnn, compiled, qairt_251)
    refused = run(qtiqnn, compiled, qairt_251, *UNHURRIED, check=False)
    assert "built with QAIRT 2.47.0" in refused.stderr
    assert "is QAIRT 2.51.0" in refused.stderr
