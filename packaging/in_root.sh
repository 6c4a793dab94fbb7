#!/usr/bin/env bash
# The jobs that scripts/packages.sh runs, each in a new Debian root. There /origin is the
# repository, /out is for packages and results, and /clip.avi is OpenCV's vtest.avi.
set -euo pipefail

export DEBIAN_FRONTEND=noninteractive
export CCACHE_DIR=/cache/ccache CCACHE_COMPILERCHECK=content XDG_CACHE_HOME=/cache/user
export GST_REGISTRY=/tmp/registry.bin QTIQNN_CACHE_DIR=/tmp/contexts

apt_get() {
  apt-get --yes --no-install-recommends "$@" &>/tmp/apt.log && return
  cat /tmp/apt.log >&2
  return 1
}

use_architecture() {
  dpkg --add-architecture "$1"
  apt_get update
}

clone() {
  apt_get install ccache git
  git config --global --add safe.directory '*'
  git clone --quiet file:///origin /src/qtiqnn
  cd /src/qtiqnn
}

# Fails unless a jq filter makes this of a file's lines.
expect() {
  local file=$1 filter=$2 expected=$3 found
  found=$(jq --slurp --compact-output "$filter" "$file")
  echo "$filter: $found"
  [[ $found == "$expected" ]] && return
  echo "That should be $expected" >&2
  return 1
}

# The README's pipeline on the first frames, with a file in place of the screen.
run_main_job() {
  qtiqnn doctor
  qtiqnn fetch detr-resnet-50
  gst-launch-1.0 --quiet filesrc location=/clip.avi ! decodebin ! identity eos-after=2 ! \
    qtiqnn model=detr-resnet-50 ! qtiqnnpostprocess ! qtiqnnjson location=street.jsonl ! \
    qtiqnnoverlay ! videoconvert ! video/x-raw,format=RGB ! filesink location=street.rgb
  # As in tests/expected_objects.py.
  expect street.jsonl '[.[0].objects[] | select(.score > 0.9) | .label] | sort' \
    '["car","person","person","person","truck"]'
  (($(stat --format %s street.rgb) == $(wc --lines <street.jsonl) * 768 * 576 * 3))
}

run_examples() {
  /origin/packaging/build_examples.sh "$1"
  ./compose scores.qctx | tee scores.txt
  expect scores.txt . '[9.5,12,0]'
}

# Classifies the first frames, behind any emulator that is named.
classify() {
  local result=$1
  shift
  "$@" /usr/bin/qtiqnn fetch timm-resnet18
  "$@" /usr/bin/qtiqnn launch classification input=/out/frame.avi threshold=0 output=json "json=$result"
}

build_packages() {
  local architecture=$1
  use_architecture "$architecture"
  clone
  [[ $architecture == amd64 ]] || apt_get install "crossbuild-essential-$architecture"
  apt_get build-dep --host-architecture "$architecture" .
  PATH=/usr/lib/ccache:$PATH dpkg-buildpackage --build=binary --no-sign --host-arch "$architecture"
  rm -f /out/*_"$architecture".*
  cp ../*_"$architecture".{deb,changes,buildinfo} /out
}

check_amd64() {
  use_architecture amd64
  # First with no compiler and no headers, which could hide a missing dependency.
  apt_get install /out/{qtiqnn,qtiqnn-provider,gstreamer1.0-qtiqnn,libqtiqnn0,libqtiqnn-meta0}_*_amd64.deb \
    ca-certificates gstreamer1.0-{libav,plugins-good,tools} jq
  run_main_job
  gst-launch-1.0 --quiet filesrc location=/clip.avi ! decodebin ! identity eos-after=2 ! \
    video/x-raw,format=I420 ! avimux ! filesink location=/out/frame.avi
  classify /out/classes-amd64.jsonl
  apt_get install /out/libqtiqnn-dev_*_amd64.deb g++ libgstreamer-plugins-base1.0-dev pkgconf
  run_examples /usr/share/doc/libqtiqnn-dev/examples
}

check_arm64() {
  [[ -f /out/classes-amd64.jsonl ]] || { echo "Check amd64 first: its results are compared." >&2 && exit 1; }
  use_architecture arm64
  apt_get install /out/{qtiqnn,qtiqnn-provider,gstreamer1.0-qtiqnn,libqtiqnn0,libqtiqnn-meta0}_*_arm64.deb \
    ca-certificates gstreamer1.0-plugins-good:arm64 jq qemu-user
  # An emulated process cannot start the program that scans plugins.
  GST_REGISTRY_FORK=no classify classes-arm64.jsonl qemu-aarch64 -cpu cortex-a76
  head --quiet --lines 1 classes-arm64.jsonl /out/classes-amd64.jsonl >classes.jsonl
  jq --compact-output '.classifications[0]' classes.jsonl
  expect classes.jsonl \
    'map(.classifications[0]) | [length, .[0].label == .[1].label, (.[0].score - .[1].score | fabs) < 0.005]' \
    '[2,true,true]'
}

# With the oldest compiler that we support, and no network while it builds.
check_source() {
  use_architecture amd64
  clone
  mapfile -t wanted < <(grep --no-filename '^[a-z]' scripts/packages/{build,media}.txt)
  apt_get install "${wanted[@]}" g++-11 jq
  CC='ccache gcc-11' CXX='ccache g++-11' unshare --net meson setup build -Dwerror=true
  unshare --net meson install -C build
  ldconfig
  cd /tmp
  mv /src/qtiqnn/examples .
  rm -r /src
  run_main_job
  run_examples /tmp/examples
}

cd /tmp
"$@"
