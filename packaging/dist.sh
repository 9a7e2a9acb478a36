#!/usr/bin/env bash
# Packs the tools in the given folder into an archive under target/dist. It runs where LLVM is not installed.
set -euo pipefail
bin=$(realpath "$1")
cd "$(dirname "$0")/.."

name=hlo-$("$bin/hlo-opt" --version | cut -d' ' -f2)-$(uname -m)-linux
root=target/dist/$name
rm -rf "$root"
mkdir -p "$root"/{bin,lib,share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}}

# hlo-opt acts as the tool whose name it is started under, so there is one copy of LLVM.
strip "$bin/hlo-opt" -o "$root/bin/hlo-opt"
for tool in hlo-run hlo-translate hlo-lsp-server; do
    ln -s hlo-opt "$root/bin/$tool"
done
for tool in hlo-opt hlo-run hlo-translate; do
    "$root/bin/$tool" --completions bash >"$root/share/bash-completion/completions/$tool"
    "$root/bin/$tool" --completions zsh >"$root/share/zsh/site-functions/_$tool"
    "$root/bin/$tool" --completions fish >"$root/share/fish/vendor_completions.d/$tool.fish"
done

# Of the kernels' archive, only what its functions reach.
ld -r --gc-sections -uhlo_kernel_{open,open_lapack,run,close} "$bin/libhlo_kernels.a" -o "$root/kernels.o"
strip --strip-debug -R .llvmbc -R .llvmcmd "$root/kernels.o"
ar rcsD "$root/lib/libhlo_kernels.a" "$root/kernels.o"
rm "$root/kernels.o"

cp -r README.md LICENSE docs examples "$root"
tar --directory target/dist --owner 0 --group 0 --use-compress-program 'xz -2 -T0' --create --file "$root.tar.xz" "$name"
du -h "$root.tar.xz"
