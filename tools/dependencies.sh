# shellcheck shell=bash disable=SC2034
# What ./dev installs, and how. What Debian lacks goes into .deps/.

build_packages=(gcc libc6-dev cmake ninja-build libjansson-dev libpcre2-dev zlib1g-dev libarchive-dev libdw-dev
    opencl-c-headers scdoc)
opencl_packages=(ocl-icd-opencl-dev pocl-opencl-icd)
test_packages=(g++ clang libclang-rt-dev llvm make pkg-config python3 libcmocka-dev oclgrind python3-pyopencl mpich libmpich-dev libvulkan-dev
    mesa-vulkan-drivers libze-dev libamdhip64-dev abigail-tools zsh patchelf libjemalloc2
    libtcmalloc-minimal4 valgrind)
[ "$(uname -m)" != x86_64 ] || test_packages+=(libc6-i386)
lint_packages=(clang-format clang-tidy shellcheck python3-venv)
bench_packages=(g++ libboost-dev python3 python3-venv ripgrep time valgrind)
packaging_packages=(dpkg-dev file g++ git python3)
portability_packages=(g++-aarch64-linux-gnu qemu-user gcc-mingw-w64-x86-64-win32 python3)
lint_python_packages=(ruff==0.17.8 mypy==2.5.0)

need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "dev: this is not Debian or Ubuntu. If the next step fails, install your system's" \
            "equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ]; then
        as_root=(sudo)
        command -v sudo >/dev/null || {
            echo "dev: as root, run: apt-get install ${missing[*]}" >&2
            return 1
        }
    fi
    echo "dev: installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Unpacks them into .deps/arm64. apt gets lists of its own, so the system gains no architecture.
need_arm_libraries() {
    [ "$(cat .deps/arm64/packages 2>/dev/null)" != "$*" ] || return 0
    local work=$PWD/.deps/arm64.partial file
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3 -o "Dir::Cache=$work"
        -o "Dir::State::Lists=$work" -o Dir::State::Status=/dev/null)
    echo "dev: unpacking for Arm: $*" >&2
    rm -rf "$work"
    mkdir -p "$work/partial"
    # A source may have nothing for Arm. If that matters, the download says so.
    "${apt[@]}" update || true
    (cd "$work" && "${apt[@]}" download "$@")
    for file in "$work"/*.deb; do
        dpkg-deb --extract "$file" "$work/root"
    done
    echo "$*" >"$work/root/packages"
    rm -rf .deps/arm64
    mv "$work/root" .deps/arm64
    rm -rf "$work"
}

need_python_packages() {
    [ -x .deps/python/bin/pip ] || python3 -m venv .deps/python
    .deps/python/bin/pip install --quiet --disable-pip-version-check "$@"
}

# want_conda_packages FOLDER PURPOSE PACKAGE...: going without them is not an error.
want_conda_packages() {
    local folder=$PWD/.deps/$1 purpose=$2
    shift 2
    [ ! -d "$folder" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "dev: $purpose will be skipped: micromamba is needed to install $*" >&2
    elif ! micromamba create --yes --quiet --no-deps --prefix "$folder" --channel conda-forge "$@"; then
        rm -rf "$folder"
        echo "dev: $purpose will be skipped: $* could not be installed" >&2
    fi
}

# NVIDIA's user-space driver runs without a GPU. It is for tests, and is never shipped.
want_nvidia_driver() {
    if command -v nvcc >/dev/null || [ -x "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" ]; then
        want_conda_packages nvidia "the tests against NVIDIA's driver" \
            cuda-compat-impl=595.45.04 cuda-nvml-dev=13.2
    fi
}

# They have an environment of their own, so that the linters see the same with or without them.
need_movement_peers() {
    [ -x .deps/peers/bin/pip ] || python3 -m venv .deps/peers
    .deps/peers/bin/pip install --quiet --disable-pip-version-check \
        numpy==2.4.6 pyarrow==27.0.0 polars==2.2.0
    want_conda_packages highway "the comparison with Highway" libhwy=1.4.0
}

# The real programs of bench/memory.py, and its peer.
need_opencl_programs() {
    need_packages libclblast-dev hashcat oclgrind
    [ -x .deps/programs/bin/pip ] || python3 -m venv .deps/programs
    .deps/programs/bin/pip install --quiet --disable-pip-version-check \
        mako==1.4.3 numpy==2.4.6 opencv-python-headless==5.1.0.95 pyopencl==2026.1.5 tinygrad==0.14.0
}
