"""qtiqnn doctor, on folders that stand for a board and with libraries that misbehave."""

import ctypes
import json
import os
import shutil
import subprocess

import pytest

UNSET = ["QNN_SDK_ROOT", "ADSP_LIBRARY_PATH", "DSP_LIBRARY_PATH", "GST_PLUGIN_PATH_1_0"]


def write(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def compile_library(path, source="int nothing;", *flags):
    path.unlink(missing_ok=True)
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", path, *flags]
    subprocess.run(command, input=source, text=True, check=True)


def obey_permissions():
    """Drops CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH, with which root opens anything."""
    for capability in (1, 2):
        ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)


class Findings(list):
    def about(self, subject):
        """The last finding on a subject, as one line."""
        last = [each for each in self if each["subject"] == subject][-1]
        return f"{last['grade']}: {last['text']} -> {last.get('remedy', '')}"

    def faults(self):
        return [each["subject"] for each in self if each["grade"] == "fault"]


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def libraries(tmp_path):
    (tmp_path / "qairt").mkdir()
    return tmp_path / "qairt"


@pytest.fixture
def settings(build, libraries, tmp_path, monkeypatch):
    for name in UNSET:
        monkeypatch.delenv(name, raising=False)
    return {
        "QTIQNN_QNN_PATH": libraries,
        "GST_PLUGIN_PATH": build / "gst",
        "GST_PLUGIN_SYSTEM_PATH_1_0": "",
        "GST_REGISTRY": tmp_path / "registry.bin",
    }


@pytest.fixture
def doctor(qtiqnn, root, settings):
    def examine(*arguments, **env):
        arguments = ["doctor", "--json", "--root", root, *arguments]
        done = qtiqnn(*arguments, check=False, env=settings | env, preexec_fn=obey_permissions)
        findings = Findings(json.loads(done.stdout)["findings"])
        assert done.returncode == (1 if findings.faults() else 0), done.stderr
        assert all(each.get("remedy") for each in findings if each["grade"] == "fault")
        return findings

    return examine


@pytest.fixture
def board(build, root, libraries, settings):
    """An RB3 Gen2 on which all is well. Its NPU is our own provider."""
    write(root / "sys/firmware/devicetree/base/compatible", "qcom,qcs6490-rb3gen2\0qcom,qcm6490\0")
    for name, text in {"name": "cdsp", "state": "running", "firmware": "qcom/cdsp.mbn"}.items():
        write(root / "sys/class/remoteproc/remoteproc2" / name, text + "\n")
    write(root / "dev/fastrpc-cdsp")
    write(root / "dev/dma_heap/system")
    write(root / "usr/lib/rfsa/adsp/libQnnHtpV68Skel.so", "skel")
    write(libraries / "libQnnHtpPrepare.so")
    compile_library(libraries / "libQnnHtpV68Stub.so")
    for name in ("libQnnHtp.so", "libQnnSystem.so"):
        (libraries / name).symlink_to(build / "tests/provider/libQnnFaulty.so")
    settings["QTIQNN_FAULTS"] = "htp; build id=v2.43.1.260101"


def test_a_pc_without_qualcomms_libraries_has_no_fault(qtiqnn, root, libraries, settings):
    lines = qtiqnn("doctor", "--root", root, env=settings).stdout.splitlines()
    assert [line.split()[:2] for line in lines if not line.startswith(" ")] == [
        ["ok", "plugin"],
        ["note", "soc"],
        ["note", "dma-heap"],
        ["ok", "cpu"],
        ["ok", "provider"],
        ["note", "system"],
        ["note", "htp"],
        ["note", "gpu"],
    ]
    assert f"note   htp       libQnnHtp.so is not in {libraries}" in lines


def test_a_sound_board_runs_a_graph_on_its_npu(doctor, board, tmp_path):
    found = doctor(QTIQNN_FAULTS_RECORD=tmp_path / "calls")
    assert [each["subject"] for each in found if each["grade"] != "ok"] == ["gpu"]
    assert "qcm6490, with a Hexagon v68" in found.about("soc")
    assert any("libQnnHtp.so is QAIRT 2.43.1" in each["text"] for each in found)
    assert found.about("htp").startswith("ok: a small graph runs")
    assert "graph_execute" in (tmp_path / "calls").read_text()


def test_a_board_without_libraries_or_devices(doctor, root):
    write(root / "sys/devices/soc0/family", "Snapdragon\n")
    write(root / "sys/devices/soc0/machine", "QCS6490\n")
    found = doctor()
    assert found.faults() == ["fastrpc", "htp"]
    assert "--device /dev/fastrpc-cdsp" in found.about("fastrpc")
    assert "CONFIG_DMABUF_HEAPS_SYSTEM" in found.about("dma-heap")
    assert "QTIQNN_QNN_PATH" in found.about("htp")


def test_devices_that_refuse_and_a_dsp_that_is_down(doctor, board, root):
    (root / "dev/fastrpc-cdsp").chmod(0)
    heap = root / "dev/dma_heap/system"
    if heap.stat().st_gid == 0:
        os.chown(heap, -1, 44)
    heap.chmod(0o060)
    write(root / "sys/class/remoteproc/remoteproc2/state", "offline\n")
    found = doctor()
    assert found.faults() == ["firmware", "fastrpc", "dma-heap"]
    assert "is offline -> See that /lib/firmware has qcom/cdsp.mbn" in found.about("firmware")
    assert 'Permission denied -> Put KERNEL=="fastrpc-cdsp"' in found.about("fastrpc")
    assert f"usermod -aG {heap.group()} " in found.about("dma-heap")


def test_the_skel_is_looked_for_as_fastrpc_does(doctor, board, root, libraries, tmp_path):
    skel = root / "usr/lib/rfsa/adsp/libQnnHtpV68Skel.so"
    elsewhere = tmp_path / "skels"
    elsewhere.mkdir()
    shutil.move(skel, elsewhere)
    assert "fault: libQnnHtpV68Skel.so is not in /usr/lib/rfsa/adsp" in doctor().about("skel")
    assert doctor(ADSP_LIBRARY_PATH=f"/none;{elsewhere}").faults() == []
    assert "semicolons" in doctor(ADSP_LIBRARY_PATH=f"/none:{elsewhere}").about("skel")
    assert doctor(ADSP_LIBRARY_PATH=elsewhere, DSP_LIBRARY_PATH="/none").faults() == ["skel"]

    beside = write(libraries / skel.name, "of another release")
    assert doctor().about("skel").startswith(f"ok: {beside}")
    mixed = doctor(ADSP_LIBRARY_PATH=elsewhere).about("skel")
    assert mixed.startswith("fault") and f"export ADSP_LIBRARY_PATH='{libraries}'" in mixed


def test_a_board_of_an_unknown_model_needs_one_stub_with_its_skel(doctor, board, root, libraries):
    shutil.rmtree(root / "sys")
    write(libraries / "libQnnHtpV73Stub.so", "never loaded")
    found = doctor()
    assert found.faults() == []
    assert "unknown model" in found.about("soc")
    assert "V68Stub.so" in found.about("stub")


def test_a_stub_that_lacks_fastrpc(doctor, board, libraries, tmp_path):
    compile_library(tmp_path / "libcdsprpc.so", "int nothing;", "-Wl,-soname,libcdsprpc.so.9")
    flags = ["-Wl,--no-as-needed", f"-L{tmp_path}", "-lcdsprpc"]
    compile_library(libraries / "libQnnHtpV68Stub.so", "int nothing;", *flags)
    assert "-> Install FastRPC's library" in doctor().about("stub")


def test_a_board_without_the_compiler_or_the_system_library(doctor, board, libraries):
    (libraries / "libQnnHtpPrepare.so").unlink()
    (libraries / "libQnnSystem.so").unlink()
    found = doctor()
    assert found.faults() == ["system"]
    assert "only context binaries" in found.about("prepare")
    assert found.about("htp").startswith("ok: it starts")


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("fail backend_create code=4000 log=no such SoC", "QNN error 4000: no such SoC"),
        ("fail device_create code=14001", "QNN error 14001"),
        ("fail graph_finalize code=1002", "QNN error 1002"),
        ("restart fatal", "QNN error 1011"),
        ("hang deaf", "did not answer within 2 s while running a small graph"),
    ],
)
def test_a_failure_of_the_npu_is_quoted(rule, words, doctor, board):
    limit = ["--timeout", 2] if "hang" in rule else []
    found = doctor(*limit, QTIQNN_FAULTS=f"htp; {rule}")
    assert found.about("htp").startswith("fault") and words in found.about("htp")
    assert "qtiqnn doctor" not in found.about("htp")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('fputs("last words", stderr); abort();', ["crashed (Aborted) while", "last words"]),
        ('printf("%999999s", "x"); exit(0);', ["ended the process with status 0 while loading"]),
        ("", ["does not export QnnInterface_getProviders"]),
    ],
)
def test_a_library_that_ends_its_process_ends_no_other_check(body, words, doctor, libraries):
    source = "#include <stdio.h>\n#include <stdlib.h>\n"
    source += f"__attribute__((constructor)) static void start(void) {{ {body} }}"
    compile_library(libraries / "libQnnHtp.so", source)
    found = doctor()
    assert all(word in found.about("htp") for word in words), found
    assert found.about("htp").startswith("fault")
    assert found[-1]["subject"] == "gpu"


def test_a_plugin_that_is_not_searched_or_does_not_load(doctor, build, tmp_path):
    assert f"GST_PLUGIN_PATH='{build / 'gst'}'" in doctor(GST_PLUGIN_PATH="").about("plugin")
    broken = tmp_path / "plugins/libgstqtiqnn.so"
    broken.parent.mkdir()
    compile_library(broken, "extern int absent; int* use = &absent;")
    found = doctor(GST_PLUGIN_PATH=broken.parent, GST_REGISTRY_FORK="yes").about("plugin")
    assert f"fault: {broken} does not load" in found and "undefined symbol: absent" in found


def test_a_root_that_is_no_folder_is_refused(qtiqnn, tmp_path):
    done = qtiqnn("doctor", "--root", tmp_path / "none", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "none is not a folder" in done.stderr
