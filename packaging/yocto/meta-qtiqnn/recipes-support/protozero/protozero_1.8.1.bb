SUMMARY = "A small reader and writer of protocol buffers, in C++ headers"
HOMEPAGE = "https://github.com/mapbox/protozero"
LICENSE = "BSD-2-Clause & Apache-2.0"
LIC_FILES_CHKSUM = " \
    file://LICENSE.md;md5=aa5f0108aa9c1250214eea2ff7643f0b \
    file://LICENSE.from_folly;md5=2ee41112a44fe7014dce33e26468ba93 \
"

SRC_URI = "${DEBIAN_MIRROR}/main/p/protozero/protozero_${PV}.orig.tar.gz"
SRC_URI[sha256sum] = "6c7a896f1dc08435e8cd4f3780ff688cd0bfce6890599b755f6f3cb36398dc25"

do_configure[noexec] = "1"
do_compile[noexec] = "1"

do_install() {
    install -d ${D}${includedir}/protozero
    install -m 0644 ${S}/include/protozero/*.hpp ${D}${includedir}/protozero
}

ALLOW_EMPTY:${PN} = "1"
