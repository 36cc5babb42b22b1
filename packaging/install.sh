#!/bin/sh
# Usage: install.sh BASE-URL [FOLDER]. Downloads skills for this machine from a release at BASE-URL, checks it against
# the release's SHA256SUMS, and puts it in FOLDER (default: ~/.local/bin).
set -eu

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit 1
}

# In a shell under Rosetta, uname names the processor that is emulated.
processor() {
  if [ "$(PATH=$PATH:/usr/sbin sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then echo arm64; else uname -m; fi
}

target_of_this_machine() {
  case "$(uname -s) $(processor)" in
    'Linux x86_64') echo linux-x86_64 ;;
    'Linux aarch64' | 'Linux arm64') echo linux-aarch64 ;;
    'Darwin arm64') echo macos-arm64 ;;
    *) fail "there is no download for $(uname -s) on $(uname -m). On Windows use install.ps1; elsewhere, build from source." ;;
  esac
}

download() {
  curl --fail --silent --show-error --location --proto-redir =https --output "$scratch/$1" "$base/$1" ||
    fail "cannot download $1. Check the base URL, and that curl is installed."
}

sum_of() {
  case $target in
    macos-*) shasum -a 256 ;;
    *) sha256sum ;;
  esac <"$1" | cut -d ' ' -f 1
}

# All work is in a function, so that a download of this script that was cut short does nothing.
main() {
  [ -n "${1:-}" ] || fail "give the address of a release: install.sh BASE-URL [FOLDER]"
  base=${1%/}
  folder=${2:-$HOME/.local/bin}
  target=$(target_of_this_machine)
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT

  download SHA256SUMS
  line=$(tr -d '\r' <"$scratch/SHA256SUMS" | grep -E "^[0-9a-f]{64}  skills-[0-9A-Za-z.+-]+-$target\\.tar\\.gz\$" | head -n 1)
  [ -n "$line" ] || fail "SHA256SUMS lists no download for $target. Check the base URL."
  archive=${line##* }
  download "$archive"
  [ "$(sum_of "$scratch/$archive")" = "${line%% *}" ] ||
    fail "$archive does not match its sum in SHA256SUMS, so nothing was installed. Try again, or tell its publisher."
  tar -xzf "$scratch/$archive" -C "$scratch"
  unpacked=$scratch/${archive%.tar.gz}

  # The program stays beside its libraries and licences, and FOLDER gets a link to it.
  program_folder=${XDG_DATA_HOME:-$HOME/.local/share}/skills/program
  mkdir -p "$folder" "${program_folder%/*}"
  rm -rf "$program_folder.new"
  mv "$unpacked" "$program_folder.new"
  version=$("$program_folder.new/skills" --version) || {
    rm -rf "$program_folder.new"
    fail "the program does not start here, so nothing was installed. It needs glibc 2.28 or macOS 13."
  }
  rm -rf "$program_folder"
  mv "$program_folder.new" "$program_folder"
  ln -sf "$program_folder/skills" "$folder/skills"

  echo "Installed skills $version as $folder/skills."
  case ":$PATH:" in
    *":$folder:"*) ;;
    *) echo "Add $folder to your PATH to run it by name." ;;
  esac
}

main "$@"
