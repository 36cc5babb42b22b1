name: Build, test and release
on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]
permissions:
  contents: read
env:
  # The mock registry is written for Debian 12's version of this header. MSYS2 has none, and Homebrew only the newest.
  HTTPLIB_VERSION: v0.11.4

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: scripts/test
        env:
          # Only a build file by file shows a missing include, and has all of -Wshadow.
          CMAKE_OPTIONS: -DCMAKE_UNITY_BUILD=OFF -DSKILLS_WERROR=ON

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: yhirose/cpp-httplib
          ref: ${{ env.HTTPLIB_VERSION }}
          path: build-httplib
      # The scripts need a newer bash than macOS has.
      - run: >-
          brew install ninja openssl@3 libarchive nlohmann-json libyaml fmt tomlplusplus md4c utf8proc uriparser
          googletest tmux bash
      - run: |
          cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$(brew --prefix libarchive);$(brew --prefix)" \
            -DCMAKE_INCLUDE_PATH="$PWD/build-httplib"
          cmake --build build
          ctest --test-dir build --parallel 3 --output-on-failure --no-tests=error

  windows:
    runs-on: windows-2022
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - run: git config --global core.autocrlf false
        shell: pwsh
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: yhirose/cpp-httplib
          ref: ${{ env.HTTPLIB_VERSION }}
          path: build-httplib
      - uses: msys2/setup-msys2@v2
        with:
          msystem: ucrt64
          # So that the tests use Git for Windows.
          path-type: inherit
          pacboy: >-
            gcc:p cmake:p ninja:p curl-winssl:p openssl:p libarchive:p sqlite3:p nlohmann-json:p libyaml:p fmt:p
            tomlplusplus:p md4c:p libutf8proc:p uriparser:p gtest:p
      - run: |
          cmake -S . -B build -G Ninja -DCMAKE_INCLUDE_PATH="$(cygpath -m "$PWD")/build-httplib"
          cmake --build build
          ctest --test-dir build --parallel 4 --output-on-failure --no-tests=error

  downloads:
    if: github.ref_type == 'tag'
    needs: [linux, macos, windows]
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/release
        env:
          BASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
      # An artifact loses the executable bit, which the npm packages need.
      - run: tar --create --gzip --remove-files --file dist/npm-packages.tar.gz -C dist npm
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  release:
    needs: downloads
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --title "skills $GITHUB_REF_NAME" --notes "" ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  try-the-release:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-22.04, ubuntu-24.04-arm, macos-15, windows-2022, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup-skills
        with:
          base-url: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
          working-directory: tests/portable-project
