#!/usr/bin/env bash
# Builds the Debian packages of the last commit into build-packages/. With --check it also installs
# and runs them, and does the same from the source. Each job has a new Debian 12 root.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

out=$root/build-packages
kept=$cache/packages
base=$kept/bookworm.tar

check=false
kinds=()
for argument in "$@"; do
  case $argument in
    --check) check=true ;;
    amd64 | arm64) kinds+=("$argument") ;;
    source) kinds+=(source) check=true ;;
    *)
      say "usage: ./run packages [--check] [amd64] [arm64] [source]"
      exit 2
      ;;
  esac
done
if ((${#kinds[@]} == 0)); then
  kinds=(amd64 arm64)
  if $check; then kinds+=(source); fi
fi
[[ $(uname --machine) == x86_64 ]] || die "This needs an x86-64 machine. Here, run: dpkg-buildpackage -b"
[[ -d $root/.git ]] || die "This needs a clone of the repository."

install_packages packages
mkdir -p "$out" "$kept"/{archives/partial,ccache,user}
if $check; then fetch_clip; fi
roots=$(mktemp --directory /var/tmp/qtiqnn-roots.XXXXXX)
trap 'as_root rm -rf --one-file-system "$roots"' EXIT

if [[ ! -f $base ]]; then
  say "Making a Debian 12 root"
  quietly as_root debootstrap --variant=minbase bookworm "$roots/base"
  as_root tar --create --file "$base.partial" --directory "$roots/base" --exclude '*.deb' .
  mv --force "$base.partial" "$base"
fi

# Runs as root. The mounts end with its namespace.
enter() {
  local folder=$1 origin=$2 out=$3 kept=$4
  mount --rbind /dev "$folder/dev"
  mount --types proc proc "$folder/proc"
  mount --bind --read-only /sys "$folder/sys"
  mount --bind --read-only --mkdir "$origin" "$folder/origin"
  mount --bind --mkdir "$out" "$folder/out"
  mount --bind --mkdir "$kept" "$folder/cache"
  mount --bind "$kept/archives" "$folder/var/cache/apt/archives"
  exec chroot "$folder" "${@:5}"
}

# Runs a job of packaging/in_root.sh. Of this machine's settings it gets those for the network.
in_new_root() {
  local folder=$roots/root name variables=(HOME=/root LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin)
  say "== $* (at $((SECONDS / 60)) minutes)"
  mkdir "$folder"
  as_root tar --extract --file "$base" --directory "$folder"
  as_root cp --dereference --remove-destination /etc/hosts /etc/resolv.conf "$folder/etc"
  echo force-unsafe-io | as_root tee "$folder/etc/dpkg/dpkg.cfg.d/no-sync" >/dev/null
  if $check; then as_root cp "$clip" "$folder/clip.avi"; fi
  if [[ -n ${SSL_CERT_FILE-} ]]; then
    as_root cp "$SSL_CERT_FILE" "$folder/certificates.pem"
    variables+=(SSL_CERT_FILE=/certificates.pem)
  fi
  for name in "${!HF_@}" {http,https,no}_proxy DEB_BUILD_OPTIONS; do
    [[ -z ${!name-} ]] || variables+=("$name=${!name}")
  done
  as_root unshare --mount --pid --fork bash -ec "$(declare -f enter); enter \"\$@\"" enter \
    "$folder" "$root" "$out" "$kept" \
    env --ignore-environment "${variables[@]}" /origin/packaging/in_root.sh "$@"
  as_root rm -rf --one-file-system "$folder"
}

for kind in "${kinds[@]}"; do
  [[ $kind == source ]] || in_new_root build_packages "$kind"
  if $check; then in_new_root "check_$kind"; fi
done
say "Done: ${kinds[*]}. Packages are in $out"
