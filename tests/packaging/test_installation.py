"""What `meson install` leaves, seen as an application's author sees it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conftest import ROOT, skip_unless, with_asan_option

PUBLIC_NODE = re.compile(r"QTIQNN_(C_|META_)?\d+\.\d+")
# The names that GStreamer and QNN's clients look up.
ENTRY_POINTS = {
    "libgstqtiqnn.so": {"gst_plugin_qtiqnn_get_desc", "gst_plugin_qtiqnn_register"},
    "libQnnQtiCpu.so": {"QnnInterface_getProviders", "QnnSystemInterface_getProviders"},
}


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Installation:
    """A staged one, whose .pc files are made to point into the stage."""

    def __init__(self, build, stage):
        output_of("meson", "install", "-C", build, "--no-rebuild", "--destdir", stage)
        self.stage = stage
        self.libdir = self.only("libqtiqnn.so").parent
        self.include = self.only("qtiqnn.h").parent.parent
        for file in self.libdir.glob("pkgconfig/*.pc"):
            file.write_text(file.read_text().replace("prefix=", f"prefix={stage}", 1))
        self.environment = os.environ | {"PKG_CONFIG_PATH": str(self.libdir / "pkgconfig")}
        self.version = self.pkg_config("--modversion", "qtiqnn")[0]

    def only(self, name):
        (path,) = self.stage.rglob(name)
        return path

    def pkg_config(self, *arguments):
        return output_of("pkg-config", *arguments, env=self.environment).split()

    def headers(self):
        return sorted(str(path.relative_to(self.include)) for path in self.include.rglob("*.h"))

    def libraries(self):
        return [path for path in self.stage.rglob("*.so*") if not path.is_symlink()]


@pytest.fixture(scope="module")
def installed(build, tmp_path_factory):
    return Installation(build, tmp_path_factory.mktemp("stage"))


def demangled(names):
    return set(output_of("c++filt", input="\n".join(names)).splitlines())


def exports(library):
    """Each symbol that it defines, with its version node or an empty string."""
    rows = [line.split() for line in output_of("nm", "-D", "--defined-only", library).splitlines()]
    # The nodes themselves are absolute symbols.
    return [tuple(name.partition("@@")[::2]) for _, kind, name in rows if kind != "A"]


def functions_without_body(node):
    """In a part of Clang's syntax tree."""
    inner = node.get("inner", [])
    if not node.get("kind", "").endswith("Decl") or "Template" in node["kind"]:
        return
    if re.fullmatch(r"(Function|CXX(Method|Constructor|Destructor|Conversion))Decl", node["kind"]):
        made_by_compiler = {"isImplicit", "explicitlyDefaulted", "explicitlyDeleted"} & node.keys()
        if not made_by_compiler and all(each.get("kind") != "CompoundStmt" for each in inner):
            yield node["mangledName"]
        return
    for each in inner:
        yield from functions_without_body(each)


def declared_functions(installed):
    clang = shutil.which("clang++-19") or shutil.which("clang++")
    skip_unless(clang, "needs Clang, to read the headers")
    text = output_of(
        *[clang, "-std=c++20", "-fsyntax-only", "-x", "c++", "-"],
        *["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=qtiqnn"],
        *installed.pkg_config("--cflags", "qtiqnn-meta"),
        input="".join(f"#include <{header}>\n" for header in installed.headers()),
    )
    trees = json.loads("[" + text.replace("\n}\n{", "\n},\n{") + "]")
    return demangled(name for tree in trees for name in functions_without_body(tree))


def test_the_public_symbols_are_what_the_headers_declare(installed):
    public = demangled(
        name
        for library in installed.libraries()
        for name, node in exports(library)
        if PUBLIC_NODE.fullmatch(node)
    )
    assert "qtiqnn_get_interface" in public
    assert public == declared_functions(installed), "see the libraries' exports.map files"


def test_other_symbols_are_entry_points_or_tied_to_this_release(installed):
    names = {library.name.partition(".so")[0] for library in installed.libraries()}
    assert names == {"libqtiqnn", "libqtiqnn-c", "libqtiqnn-meta", "libgstqtiqnn", "libQnnQtiCpu"}
    private = {f"QTIQNN_PRIVATE_{installed.version}", f"QTIQNN_META_PRIVATE_{installed.version}"}
    for library in installed.libraries():
        others = {
            name
            for name, node in exports(library)
            if not PUBLIC_NODE.fullmatch(node) and node not in private
        }
        assert others == ENTRY_POINTS.get(library.name, set())


@pytest.mark.parametrize("name", ["libqtiqnn", "libqtiqnn-c", "libqtiqnn-meta"])
def test_a_library_is_named_for_its_major_version(installed, name):
    soname = f"{name}.so.{installed.version.partition('.')[0]}"
    assert f"soname: [{soname}]" in output_of("readelf", "--dynamic", installed.libdir / soname)


def test_each_header_compiles_alone(installed):
    for header in installed.headers():
        is_c = Path(header).parent.name in ("c", "gst") or header == "qtiqnn/qtiqnn.h"
        flags = installed.pkg_config("--cflags", "qtiqnn-meta" if "/gst/" in header else "qtiqnn")
        flags += ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "-"]
        source = f"#include <{header}>\nint main(void) {{ return 0; }}\n"
        output_of("c++", "-std=c++20", "-x", "c++", *flags, input=source)
        if is_c:
            output_of("cc", "-std=c99", "-x", "c", *flags, input=source)


def test_the_examples_build_through_pkg_config_alone(installed, tmp_path):
    environment = installed.environment | {"LD_LIBRARY_PATH": str(installed.libdir)}
    environment |= with_asan_option("verify_asan_link_order=0")
    script = ROOT / "packaging/build_examples.sh"
    output_of(script, ROOT / "examples", cwd=tmp_path, env=environment)
    scores = output_of("./compose", "scores.qctx", cwd=tmp_path, env=environment)
    assert scores.split() == ["9.5", "12", "0"]


def test_the_installed_files_find_each_other(installed):
    # Under the default prefix the plugin lies apart, and looks for the libraries in that prefix.
    plugins = str(installed.only("libgstqtiqnn.so").parent)
    command = installed.only("bin/qtiqnn")
    assert output_of(command, "--version").split() == ["qtiqnn", installed.version]
    assert f"=> {installed.stage}/" in output_of("ldd", command)
    environment = os.environ | {
        "GST_PLUGIN_PATH": plugins,
        "GST_REGISTRY": str(installed.stage / "registry.bin"),
        "LD_LIBRARY_PATH": str(installed.libdir),
    }
    report = output_of(command, "doctor", env=environment)
    assert f"{plugins}/libgstqtiqnn.so is {installed.version}" in report
    assert "libQnnQtiCpu.so is missing" not in report
    assert "qtiqnntracker" in output_of(
        command, "launch", "detection", "input=a.mp4", "--print", env=environment
    )


def test_the_packages_have_the_version_of_the_project(installed):
    assert (ROOT / "debian/changelog").read_text().startswith(f"qtiqnn ({installed.version}) ")
    recipes = [path.name for path in (ROOT / "packaging/yocto").rglob("qtiqnn_*.bb")]
    assert recipes == [f"qtiqnn_{installed.version}.bb"]
