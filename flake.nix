{
  description = "A StableHLO and MHLO toolchain in Rust on upstream MLIR";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs =
    { nixpkgs, ... }:
    let
      forEachSystem =
        make: nixpkgs.lib.genAttrs [ "x86_64-linux" "aarch64-linux" ] (system: make nixpkgs.legacyPackages.${system});

      toolchain =
        pkgs:
        let
          llvm = pkgs.llvmPackages_22;
          # mlir-sys and tblgen expect LLVM and MLIR under one prefix, which llvm-config names.
          prefix = pkgs.symlinkJoin {
            name = "llvm-with-mlir-22";
            paths = [ llvm.llvm llvm.llvm.dev llvm.llvm.lib llvm.mlir llvm.mlir.dev llvm.tblgen ];
            postBuild = ''
              rm $out/bin/llvm-config
              cat > $out/bin/llvm-config <<SCRIPT
              #!${pkgs.runtimeShell}
              ${llvm.llvm.dev}/bin/llvm-config "\$@" |
                ${pkgs.gnused}/bin/sed -e 's|${llvm.llvm.dev}|$out|g' -e 's|${llvm.llvm.lib}|$out|g'
              SCRIPT
              chmod +x $out/bin/llvm-config
            '';
          };
        in
        {
          nativeBuildInputs = [ pkgs.cmake pkgs.rustPlatform.bindgenHook ];
          buildInputs = [ pkgs.libffi pkgs.libxml2 pkgs.zlib pkgs.zstd ];
          env = {
            MLIR_SYS_220_PREFIX = "${prefix}";
            TABLEGEN_220_PREFIX = "${prefix}";
          };
        };
    in
    {
      packages = forEachSystem (pkgs: {
        default = pkgs.rustPlatform.buildRustPackage (
          toolchain pkgs
          // {
            pname = "hlo";
            version = (pkgs.lib.importTOML ./Cargo.toml).workspace.package.version;
            src = ./.;
            cargoLock.lockFile = ./Cargo.lock;
            # Cargo runs CMake for the bridge; the project as a whole has no CMake build.
            dontUseCmakeConfigure = true;
            meta = {
              license = pkgs.lib.licenses.asl20;
              mainProgram = "hlo-run";
            };
          }
        );
      });

      devShells = forEachSystem (pkgs: {
        default = pkgs.mkShell (
          toolchain pkgs // { packages = with pkgs; [ cargo clippy lit python3 rustc rustfmt ]; }
        );
      });
    };
}
