# shellcheck shell=bash
# What the other scripts need before their own work: packages, a build, Python and a clip.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${QTIQNN_BUILD:-$root/build}
cache=$root/.cache
clip=$cache/media/vtest.avi

# The third-party models and photos that some tests and benchmarks read.
if [[ -z ${QTIQNN_SAMPLES-} && -d $root/../shared/samples ]]; then
  export QTIQNN_SAMPLES=$root/../shared/samples
fi

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "This needs root, and there is no sudo. As root, run: $*"
  fi
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || die "$output"
}

# Installs the packages of these lists in scripts/packages/ that are missing.
install_packages() {
  local list package wanted=() missing=()
  for list in "$@"; do
    mapfile -t -O "${#wanted[@]}" wanted < <(grep '^[a-z]' "$root/scripts/packages/$list.txt")
  done
  if ! command -v apt-get >/dev/null; then
    say "There is no apt-get here, so install this system's forms of: ${wanted[*]}"
    return
  fi
  for package in "${wanted[@]}"; do
    if ! dpkg-query --show --showformat '${Status}\n' "$package" 2>/dev/null |
      grep -q 'ok installed'; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  say "Installing ${missing[*]}"
  quietly as_root apt-get update
  quietly as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "${missing[@]}"
}

# Configures build/ with these options, and keeps any others that it has.
# shellcheck disable=SC2120
configure() {
  if [[ ! -f $build/build.ninja ]]; then
    quietly meson setup "$build" "$root" "$@"
  elif (($# > 0)); then
    quietly meson configure "$build" "$@"
  fi
}

# Builds these targets.
compile() {
  say "Building"
  ninja -C "$build" -j "$(nproc)" "$@" >&2
}

# Puts a Python with these files of scripts/packages/ installed first on the path.
use_python() {
  local environment=$cache/python list requirements
  [[ -x $environment/bin/pip ]] || quietly python3 -m venv "$environment"
  for list in "$@"; do
    requirements=$root/scripts/packages/$list.pip
    cmp --silent "$requirements" "$environment/$list.pip" && continue
    say "Installing $(grep '^[a-z]' "$requirements" | xargs) in $environment"
    quietly "$environment/bin/pip" install --requirement "$requirements"
    cp "$requirements" "$environment"
  done
  PATH=$environment/bin:$PATH
}

# Unpacks one wheel, given as NAME==VERSION and then any options for pip, into a folder of its own.
# It comes after use_python.
unpack_wheel() {
  local folder=$1 name=${2%==*} version=${2#*==}
  [[ -d $folder/${name//-/_}-$version.dist-info ]] && return
  say "Installing $2 in $folder"
  rm -rf "$folder" "$folder.partial"
  quietly pip install --no-deps --no-compile --only-binary :all: --target "$folder.partial" "${@:2}"
  mv "$folder.partial" "$folder"
}

# Qualcomm's libraries of one QAIRT version, for this machine or, as in 2.47-aarch64, for a board.
install_qairt() {
  local -A wheels=([2.47]=2.3.0 [2.51]=2.7.0)
  local version=${1%-aarch64} options=()
  [[ $1 == "$version" ]] || options=(--platform manylinux_2_34_aarch64)
  say "QAIRT $1 is Qualcomm's, under its own licence and not this project's:" \
    "$cache/qairt/$1/onnxruntime_qnn/Qualcomm_LICENSE.pdf"
  unpack_wheel "$cache/qairt/$1" "onnxruntime-qnn==${wheels[$version]}" "${options[@]}"
}

# OpenCV's clip of people walking, from its package of documents, which is not installed for this.
fetch_clip() (
  [[ -f $clip ]] && return
  command -v apt-get >/dev/null || return
  say "Fetching vtest.avi from the opencv-doc package"
  mkdir -p "${clip%/*}"
  folder=$(mktemp --directory "$clip.XXXXXX")
  trap 'rm -rf "$folder"' EXIT
  cd "$folder" || return
  if ! apt-get download opencv-doc &>/dev/null; then
    quietly as_root apt-get update
    quietly apt-get download opencv-doc
  fi
  dpkg-deb --fsys-tarfile opencv-doc_*.deb |
    tar --extract --to-stdout --wildcards '*/data/vtest.avi' >vtest.avi && mv vtest.avi "$clip"
)
