# shellcheck shell=bash
# Sourced by the scripts.

# Installs those of the named packages that are missing. Without apt it only names them.
install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here. If the next step fails, install your system's versions of: $*" >&2
    return
  fi
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>&1) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # One unreachable source fails the update, though the others may have all that is needed.
  quietly "${as_root[@]}" apt-get update || true
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends --no-remove "${missing[@]}"
}

# Puts StyLua and the language server on the path. Debian has neither.
install_lua_tools() {
  PATH=$PWD/build/lint/tools/bin:$PATH
  if command -v stylua >/dev/null && command -v lua-language-server >/dev/null; then
    return
  elif ! command -v micromamba >/dev/null; then
    echo "Install stylua and lua-language-server, or micromamba, which can get them" >&2
    return 1
  fi
  quietly micromamba create --yes --prefix "$PWD/build/lint/tools" --channel conda-forge \
    stylua=2.5.2 lua-language-server=3.17.1
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}
