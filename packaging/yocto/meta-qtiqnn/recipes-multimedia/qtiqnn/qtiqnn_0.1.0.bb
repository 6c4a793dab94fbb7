SUMMARY = "A GStreamer plugin that runs neural networks on video"
DESCRIPTION = "Inference on the CPU or on Qualcomm's NPU, with decoding, tracking, drawing and reports."
LICENSE = "BSD-3-Clause"
LIC_FILES_CHKSUM = "file://LICENSE;md5=5a18b166ac1e7fea78a7f1da002f3687"

# It builds the commit that the clone is at, so it is parsed anew each time.
SRC_URI = "git://${QTIQNN_CLONE};protocol=file;nobranch=1;destsuffix=${BP}"
SRCREV := "${@bb.process.run(['git', 'rev-parse', 'HEAD'], cwd=d.getVar('QTIQNN_CLONE'))[0].strip()}"
BB_DONT_CACHE = "1"

COMPATIBLE_HOST = "(aarch64|x86_64).*-linux"

DEPENDS = " \
    cli11 flatbuffers fmt glib-2.0 gstreamer1.0 gstreamer1.0-plugins-base highway nlohmann-json \
    protozero xxhash yaml-cpp zlib \
"

inherit meson pkgconfig bash-completion

# analytics needs GStreamer 1.24, and mqtt the layer meta-networking.
PACKAGECONFIG ??= "curl pango ${@bb.utils.contains('BBFILE_COLLECTIONS', 'networking-layer', 'mqtt', '', d)}"
PACKAGECONFIG[analytics] = "-Danalytics=enabled,-Danalytics=disabled,gstreamer1.0-plugins-bad"
PACKAGECONFIG[curl] = "-Dcurl=enabled,-Dcurl=disabled,curl,,ca-certificates"
PACKAGECONFIG[mqtt] = "-Dmqtt=enabled,-Dmqtt=disabled,mosquitto"
PACKAGECONFIG[pango] = "-Dpango=enabled,-Dpango=disabled,pango,,ttf-dejavu-sans"

EXTRA_OEMESON = "-Dtools=enabled"

FILES:${PN} += "${libdir}/gstreamer-1.0 ${nonarch_libdir}/systemd"
FILES:${PN}-bash-completion += "${datadir}/zsh"

# Clients open libQnnSystem.so by that name, so the link belongs on the board. It must not be taken
# for Qualcomm's library.
INSANE_SKIP:${PN} += "dev-so"
PRIVATE_LIBS:${PN} = "libQnnQtiCpu.so"

RRECOMMENDS:${PN} += "gstreamer1.0-plugins-base-meta gstreamer1.0-plugins-good-meta"
