# shellcheck shell=bash disable=SC2154
# The part of ./dev that builds the packages for other languages, and tests them as they are installed.

root=$PWD
packages=$target/packages
export PYO3_BUILD_EXTENSION_MODULE=1

need_for_bindings() {
    need_to_draw
    need_python
    need cmake command -v cmake
    need pkg-config command -v pkg-config
    need npm command -v npm
    if [ "$(uname)" = Linux ]; then
        need valgrind command -v valgrind
        need chromium command -v "${CHROMIUM:-chromium}"
    fi
    if [ "$(uname -sm)" = "Linux x86_64" ]; then
        need "qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross" command -v qemu-aarch64
        need "gcc-aarch64-linux-gnu libc6-dev-arm64-cross" command -v aarch64-linux-gnu-gcc
    fi
}

# cargo_for TRIPLE COMMAND...: builds into $target/crossed. Where rustup cannot add the target, Rust comes from conda-forge.
cargo_for() {
    local triple=$1 path=$PATH version=1.94.0 action=create
    case $triple in *windows* | *apple*) version=1.96.0 ;; esac
    local side=$target/rust-$version
    if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$triple" ]; then
        if [ -d "$side" ] || ! rustup target add "$triple" >/dev/null 2>&1; then
            [ ! -d "$side" ] || action=install
            [ -d "$side/lib/rustlib/$triple" ] ||
                micromamba "$action" --quiet --yes --prefix "$side" --channel conda-forge "rust=$version" "rust-std-$triple=$version"
            path=$side/bin:$PATH
        fi
    fi
    PATH=$path cargo "$2" --target "$triple" --target-dir "$target/crossed" "${@:3}"
}

# build_packages PROFILE: the C library must have been built in it.
build_packages() {
    local profile=$1 folder=${1/dev/debug}
    rm -rf "$packages" "$target/cmake"
    cmake -S bindings/c -B "$target/cmake" -DGLIMT_BUILT_DIR="$target/$folder" -DCMAKE_INSTALL_LIBDIR=lib --log-level=WARNING
    cmake --install "$target/cmake" --prefix "$packages/c" >/dev/null

    pip_install 'maturin>=1.9.4,<2'
    "$venv/bin/maturin" build --profile "$profile" --interpreter "$venv/bin/python" --compression-level "$([ "$profile" = dev ] && echo 1 || echo 6)" --out "$packages"

    cargo_for wasm32-unknown-unknown build --locked --profile "$profile" --package glimt-web
    cargo run --locked --package glimt-web-glue -- "$target/crossed/wasm32-unknown-unknown/$folder/glimt_web.wasm" bindings/web/wasm
    (cd bindings/web && npm ci --loglevel error && npm run --silent build && npm pack --silent --pack-destination "$packages")
}

# install_packages: makes $outside, a folder with all of them installed and a copy of the examples.
install_packages() {
    outside=$(mktemp -d)
    trap 'rm -rf "$outside"' EXIT
    cp -R "$packages/c" examples "$outside"
    python3 -m venv "$outside/venv"
    "$outside/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile "$packages"/*.whl "$@"
    (cd "$outside" && echo '{}' >package.json && npm install --silent "$packages"/*.tgz)
}

build_with_cmake() {
    cmake -S "bindings/c/$1" -B "$outside/$1" -DCMAKE_PREFIX_PATH="$outside/c" --log-level=WARNING
    cmake --build "$outside/$1"
}

# expect_hash WHO COMMAND...: it must print the state that the command line has found.
expect_hash() {
    local said
    said=$("${@:2}")
    [[ $said == *"$hash"* ]] || { echo "$1 says \"$said\", but the command line has $hash" >&2 && exit 1; }
    echo "$1 agrees on $hash"
}

test_packages() {
    pip_install ruff==0.17.8 mypy==2.5.0 numpy
    "$venv/bin/ruff" format --no-cache --check bindings peers
    "$venv/bin/ruff" check --no-cache bindings peers
    "$venv/bin/mypy" --cache-dir "$target/mypy"
    (cd bindings/web && npm run --silent lint)
    install_packages pytest

    local checked=() python=$outside/venv/bin/python
    # Rust's hash tables point into the middle of their memory, so valgrind calls the schema's "possibly lost".
    ! command -v valgrind >/dev/null || checked=(valgrind --quiet --error-exitcode=9 --leak-check=full
        "--show-leak-kinds=definite,indirect" "--errors-for-leak-kinds=definite,indirect")
    build_with_cmake example
    build_with_cmake tests
    (cd "$outside/examples" && "${checked[@]}" "$outside/example/quick_start" && "${checked[@]}" "$outside/tests/api")
    read -ra flags <<<"$(PKG_CONFIG_PATH=$outside/c/lib/pkgconfig pkg-config --cflags --libs glimt)"
    cc -std=c99 -Wall -Wextra -Wpedantic -Werror bindings/c/example/quick_start.c "${flags[@]}" -Wl,-rpath,"$outside/c/lib" -o "$outside/plain"

    (cd "$outside" && "$python" -m pytest --quiet -p no:cacheprovider --import-mode=importlib "$root/bindings/python/tests")
    (cd bindings/web && GLIMT_INSTALLED=$outside npm test --silent)

    local has_neon
    has_neon=$(command -v qemu-aarch64 || true)
    [ -z "$has_neon" ] || CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
        cargo_for aarch64-unknown-linux-gnu build --locked --package glimt --no-default-features --example quick_start
    cd "$outside"
    for effect in examples/{sparks,fireworks,magic_trail,foundry}.jsonc; do
        hash=$("$target/debug/glimt" simulate "$effect" --json | sed -n 's/.*"state_hash": "\(.*\)".*/\1/p')
        [ ${#hash} = 16 ]
        expect_hash Rust "$target/debug/examples/quick_start" "$effect"
        expect_hash C ./plain "$effect"
        expect_hash "Python's command" venv/bin/glimt simulate "$effect" --json
        expect_hash Python "$python" -c 'import glimt, sys; s = glimt.Scene(sys.argv[1]); s.step(300); print(s.state_hash)' "$effect"
        expect_hash wasm node --input-type=module -e 'import { Scene, init } from "glimt"; import fs from "fs"; await init();
            const scene = new Scene(fs.readFileSync(process.argv[1])); scene.step(300); console.log(scene.stateHash)' "$effect"
        [ -z "$has_neon" ] || expect_hash NEON qemu-aarch64 -L /usr/aarch64-linux-gnu \
            "$target/crossed/aarch64-unknown-linux-gnu/debug/examples/quick_start" "$effect"
    done
    cd "$root"
}

# From the last commit, and without optimisation, which would only take longer.
test_installs() {
    outside=$(mktemp -d)
    trap 'rm -rf "$outside"' EXIT
    export CARGO_TARGET_DIR=$target/installs CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false
    cargo package --locked --no-verify --workspace --exclude 'glimt-web*' --exclude glimt-c --exclude glimt-python
    mkdir "$outside/crates"
    for crate in "$CARGO_TARGET_DIR"/package/*.crate; do
        tar -xzf "$crate" -C "$outside/crates"
    done
    cd "$outside"
    cargo new --quiet user
    cp "$root/crates/glimt/examples/quick_start.rs" user/src/main.rs
    (cd user && echo 'glimt = { version = "0.1", default-features = false }' >>Cargo.toml && echo '[patch.crates-io]' >>Cargo.toml)
    for crate in crates/*; do
        echo "$(basename "${crate%-*}") = { path = \"../$crate\" }" >>user/Cargo.toml
    done

    cargo install --debug --locked --git "file://$root" --root cli glimt-cli
    cli/bin/glimt new fire.jsonc --from fire
    cli/bin/glimt render fire.jsonc --size 64x64 -o fire.png
    hash=$(cli/bin/glimt simulate fire.jsonc --json | sed -n 's/.*"state_hash": "\(.*\)".*/\1/p')
    expect_hash "The packaged crates" cargo run --quiet --manifest-path user/Cargo.toml -- fire.jsonc
    python3 -m venv venv
    MATURIN_PEP517_ARGS="--profile dev" venv/bin/pip install --quiet --disable-pip-version-check "git+file://$root"
    expect_hash "Python from git" venv/bin/python -c 'import glimt; s = glimt.Scene("fire.jsonc"); s.step(300); print(s.state_hash)'
}

bench_bindings() {
    install_packages scipy pytreegrav==1.5.0
    cc -O2 bindings/c/tests/steps.c -I"$outside/c/include" -L"$outside/c/lib" -lglimt_c -Wl,-rpath,"$outside/c/lib" -o "$outside/steps"
    cd "$outside"
    PYTHONPATH=$root/peers venv/bin/python "$root/bindings/bench.py" "$target/release/examples/steps" ./steps "$@"
}
