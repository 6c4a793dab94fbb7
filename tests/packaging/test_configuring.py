"""Builds of other shapes. They are configured, and only their small parts are compiled."""

import json
import shutil
import subprocess

from tests.conftest import ROOT

APPLICATION = """
project('application', 'c', 'cpp', default_options: ['cpp_std=c++20'])
runtime = dependency('qtiqnn', fallback: 'qtiqnn')
executable('compose', 'compose.cpp', dependencies: runtime)
executable('detect', 'detect.c', dependencies: runtime)
executable('reader', 'reader.c', dependencies: dependency('qtiqnn-meta'))
"""


def configure(source, build, *options):
    return subprocess.run(
        ["meson", "setup", build, source, "--wrap-mode=nodownload", *options],
        capture_output=True,
        text=True,
    )


def installed_names(build):
    files = json.loads((build / "meson-info/intro-installed.json").read_text())
    return {path.rpartition("/")[2] for path in files.values()}


def test_an_application_takes_the_project_as_a_subproject(tmp_path):
    (tmp_path / "meson.build").write_text(APPLICATION)
    shutil.copy(ROOT / "examples/compose.cpp", tmp_path)
    shutil.copy(ROOT / "examples/detect.c", tmp_path)
    (tmp_path / "reader.c").write_text(
        "#include <qtiqnn/gst/results_meta.h>\n"
        "int main(void) { return qtiqnn_results_meta_get_info() == NULL; }\n"
    )
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/qtiqnn").symlink_to(ROOT)
    build = tmp_path / "build"
    done = configure(tmp_path, build, "--force-fallback-for=qtiqnn")
    assert done.returncode == 0, done.stdout

    objects = {
        "compose": ("compose.cpp.o", "runtime/libqtiqnn.so"),
        "detect": ("detect.c.o", "capi/libqtiqnn-c.so"),
        "reader": ("reader.c.o", "gst/libqtiqnn-meta.so"),
    }
    for program, (name, library) in objects.items():
        subprocess.run(["ninja", "-C", build, f"{program}.p/{name}"], check=True)
        link = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "-s", program])
        assert f"subprojects/qtiqnn/{library}".encode() in link

    build_id = build / "subprojects/qtiqnn/runtime/build_id.cpp"
    subprocess.run(["ninja", "-C", build, build_id.relative_to(build)], check=True)
    digest = subprocess.check_output(["sh", ROOT / "runtime/source_digest.sh"], text=True)
    assert digest.strip() in build_id.read_text()


def test_the_runtime_alone_needs_no_gstreamer(tmp_path):
    done = configure(ROOT, tmp_path, "-Dgstreamer=disabled")
    assert done.returncode == 0, done.stdout
    assert "gstreamer-1.0" not in (tmp_path / "build.ninja").read_text()
    names = installed_names(tmp_path)
    assert {"libqtiqnn.so", "libqtiqnn-c.so", "libQnnQtiCpu.so", "qtiqnn.pc"} <= names
    assert not {"libgstqtiqnn.so", "qtiqnn-meta.pc", "qtiqnn.1"} & names


def test_asking_for_the_command_without_gstreamer_is_refused(tmp_path):
    done = configure(ROOT, tmp_path, "-Dgstreamer=disabled", "-Dtools=enabled")
    assert done.returncode != 0
    assert "the command needs GStreamer" in done.stdout


def test_optional_libraries_can_be_left_out(tmp_path):
    options = ["-Dauto_features=disabled", "-Dtools=enabled", "-Dunity=off", "-Dwerror=true"]
    done = configure(ROOT, tmp_path, "-Doptimization=0", *options)
    assert done.returncode == 0, done.stdout
    rules = (tmp_path / "build.ninja").read_text()
    assert not [name for name in ("libcurl", "libpango", "libmosquitto") if name in rules]
    stand_ins = ["tools/download_without_curl.cpp", "gst/overlay/text_without_pango.cpp"]
    commands = json.loads((tmp_path / "compile_commands.json").read_text())
    objects = [each["output"] for each in commands if each["file"].endswith(tuple(stand_ins))]
    assert len(objects) == len(stand_ins)
    subprocess.run(["ninja", "-C", tmp_path, *objects], check=True)
