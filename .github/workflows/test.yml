name: test
on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      CGO_ENABLED: '0'
      GOFLAGS: -trimpath -buildvcs=false -tags=urfave_cli_no_docs,grpcnotrace
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # What `make test` does; Windows has no make. Without CI, a test skips when the runner lacks its tool.
      - name: Test
        run: |
          unset CI GITHUB_ACTIONS GITHUB_STEP_SUMMARY
          export ORTBUILD_TEST_BINARY
          ORTBUILD_TEST_BINARY=$GITHUB_WORKSPACE/bin/ortbuild$(go env GOEXE)
          go build -o "$ORTBUILD_TEST_BINARY" .
          go test -count 1 -timeout 50m ./...
      - name: Build the demo with Visual Studio
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: |
          bin/ortbuild.exe test -S testdata/demo -B out/msvc --platform windows-x64 -DCMAKE_WINDOWS_EXPORT_ALL_SYMBOLS=ON
          bin/ortbuild.exe -B out/msvc | grep 'Nothing to do'
      - name: Build the demo for iOS
        if: ${{ !cancelled() && runner.os == 'macOS' }}
        run: bin/ortbuild -S testdata/demo -B out/ios --platform ios-arm64 tinytok
