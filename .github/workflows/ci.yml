name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 50
    strategy:
      fail-fast: false
      matrix:
        java: [17, 25]
    steps:
      - uses: actions/checkout@v5
      # The last JDK builds. The test of virtual threads runs on 21, where they can still pin.
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: |
            21
            ${{ matrix.java }}
          cache: maven
      # Ubuntu denies them to ordinary users. Alibaba's jars run in one, and so does Chromium's sandbox.
      - name: Allow user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: JAVA21_HOME=$JAVA_HOME_21_X64 .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ matrix.java }}
          path: |
            **/surefire-reports/
            **/target/*.log

  reproduce:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - run: .ci/reproduce
