# Tests rlsim and builds the packaged app on the three systems. It passes actionlint, but has not yet been run.
name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xvfb xdotool texlive-latex-base poppler-utils
      - run: python packaging/launch.py --yes --test -q

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-22.04, program: dist/rlsim/rlsim }
          - { system: windows-latest, program: dist/rlsim/rlsim-console.exe }
          - { system: macos-latest, program: dist/rlsim.app/Contents/MacOS/rlsim }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the system libraries that Qt needs
        if: runner.os == 'Linux'
        run: python packaging/launch.py --yes --version
        env:
          RLSIM_WARM: "0"
      - run: "python -m pip install --only-binary=:all: . pyinstaller"
      - run: pyinstaller packaging/rlsim.spec
      - name: Check that the app works, and compiles nothing
        run: |
          ${{ matrix.program }} check
          test -z "$(ls cache/kernels)"
        env:
          RLSIM_CACHE: cache
      - if: runner.os == 'Linux'
        run: tar -czf dist/rlsim-linux.tar.gz -C dist rlsim
      - if: runner.os == 'macOS'
        run: ditto -c -k --keepParent dist/rlsim.app dist/rlsim-macos.zip
      - if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          "/c/Program Files (x86)/NSIS/makensis.exe" packaging/installer.nsi
      - uses: actions/upload-artifact@v4
        with:
          name: rlsim-${{ runner.os }}
          path: dist/rlsim-*
