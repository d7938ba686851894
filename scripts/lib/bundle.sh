# shellcheck shell=bash
# The bundle: the sources, and a build/ that needs only Bash, the basic commands and the C and C++
# libraries. Those stay the machine's own, since its NVIDIA driver and cuBLAS are linked to them.

bundle=build/bundle.tar.gz
most_bundle_bytes=40000000
machine_libraries='/(ld-linux|lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\+\+|cublas|cublasLt)\.so)'
bundled_lua_packages=(lua-argparse lua-cjson lua-filesystem lua-busted lua-cliargs lua-dkjson
  lua-luassert lua-mediator lua-penlight lua-say lua-system lua-term)
# These need a terminal, or gnuplot and Pango, which would double the bundle.
unbundled_specs=(calls cli/repl examples manual plot progress_spec.lua show)

is_unpacked_bundle() {
  [[ -f build/striate.bin ]]
}

# Scripts among the files are passed over.
libraries_of() {
  ldd "$@" 2>/dev/null | grep -oE '/[^ ]+ \(0x' | cut -d ' ' -f 1 | sort -u
}

copy_lua_modules() {
  local file
  dpkg-query --listfiles "${bundled_lua_packages[@]}" | grep -E '/lua/5\.1/.*\.(lua|so)$' |
    while read -r file; do
      install -D "$file" "$1/${file#*/lua/5.1/}"
    done
}

# Each finds the others beside it. LD_LIBRARY_PATH would force them on PyTorch too.
copy_binaries() {
  local target=$1 device=$2 own libraries
  mapfile -t own < <(find build -maxdepth 1 -name 'libstriate*.so' ! -name libstriate-mpi.so)
  install build/striate "$target/striate.bin"
  install "${own[@]}" "$target"
  [[ $device == cuda ]] || rm -f "$target/libstriate-cuda.so"
  mapfile -t libraries < <(libraries_of build/striate "${own[@]}" | grep -vE "$machine_libraries")
  install "${libraries[@]}" "$target"
  # shellcheck disable=SC2016
  patchelf --set-rpath '$ORIGIN:/usr/local/cuda/lib64' "$target"/*
}

write_launcher() {
  cat >"$1/striate" <<'END'
#!/bin/sh
build=$(dirname "$(realpath "$0")")
export LUA_PATH="${LUA_PATH:-;};$build/modules/?.lua;$build/modules/?/init.lua"
export LUA_CPATH="${LUA_CPATH:-;};$build/modules/?.so"
exec "$build/striate.bin" "$@"
END
  chmod +x "$1/striate"
}

# pack_bundle DEVICE
pack_bundle() (
  install_packages patchelf
  staging=$(mktemp -d)
  trap 'rm -r "$staging"' EXIT
  tree=$staging/striate
  mkdir -p "$tree/build"
  git ls-files -z --cached --others --exclude-standard | xargs -0 cp -P --parents -t "$tree"
  rm -rf "${unbundled_specs[@]/#/$tree/spec/}"
  copy_binaries "$tree/build" "$1"
  cp --parents build/lua/striate/build.lua "$tree"
  copy_lua_modules "$tree/build/modules"
  write_launcher "$tree/build"
  tar -czf "$bundle" -C "$staging" striate
  bytes=$(stat --format=%s "$bundle")
  echo "$bundle: $((bytes / 1000000)) MB. Unpack it, and run striate/scripts/gpu-check."
  if ((bytes > most_bundle_bytes)); then
    echo "gpu-check: that is over the limit of $((most_bundle_bytes / 1000000)) MB" >&2
    return 1
  fi
)

# What any Linux has, and no more.
make_empty_root() {
  local root=$1 commands file
  mkdir -p "$root"/{dev,proc,tmp}
  mapfile -t commands < <(
    dpkg-query --listfiles bash dash coreutils findutils grep | grep -E '^(/usr)?/bin/.'
    command -v localedef
  )
  for file in "${commands[@]}" $(libraries_of "${commands[@]}") /lib/terminfo/d/dumb /etc/localtime; do
    install -D "$file" "$root$file"
  done
  cp -r --parents /usr/lib/*/gconv "$root" # the C library's character sets
  # The compiler's may lie where only the loader's cache would find them.
  libraries_of build/libstriate*.so | grep -E "$machine_libraries" | grep -v cublas |
    xargs install -D -t "$root/usr/lib"
}

# Runs a command in the unpacked bundle.
try_bundle() (
  root=$(mktemp -d)
  trap 'rm -r "$root"' EXIT
  tar -xzf "$bundle" -C "$root" --no-same-owner
  make_empty_root "$root"
  touch "$root"/dev/{null,zero,full,urandom}
  # shellcheck disable=SC2016
  env -i PATH=/usr/bin:/bin:/usr/sbin unshare --map-root-user --mount --pid --fork bash -ec '
    for device in "$0"/dev/*; do mount --bind "${device#"$0"}" "$device"; done
    ln -s /proc/self/fd "$0/dev/fd"
    mount -t proc proc "$0/proc"
    exec chroot "$0" env --chdir=/striate "$@"' "$root" "$@"
)
