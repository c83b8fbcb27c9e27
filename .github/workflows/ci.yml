name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    name: Lint and test on Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    # Debian, because Ubuntu's Chromium is a snap.
    container: python:${{ matrix.python }}-bookworm
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - name: Install micromamba, which fetches MinIO
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Once a week, take the newest libraries, as a user's pip does
        if: github.event_name == 'schedule'
        run: truncate --size 0 constraints.txt
      - run: make lint test

  fixtures:
    name: Regenerate, check and prove ${{ matrix.shard }}/4
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/4
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install
      # A build stamps each task with all that went into it, so an older cache is safe to start from.
      # The weekly run starts from nothing.
      - uses: actions/cache@v4
        if: github.event_name != 'schedule'
        with:
          path: out
          key: fixtures-${{ matrix.shard }}-${{ hashFiles('constraints.txt', 'gold/**', 'grading/**', 'synth/**', 'fixtures/**') }}
          restore-keys: fixtures-${{ matrix.shard }}-
      - run: seed build --all --check --shard "$SHARD"
      - run: seed prove --all --shard "$SHARD" --junit reports/usual-seed.xml
      - run: seed prove --all --shard "$SHARD" --seed 21 --junit reports/another-seed.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: proofs-${{ matrix.shard }}
          path: reports

  cvat:
    name: Prove live on CVAT's official images
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      CVAT_VERSION: v2.54.0
      CVAT_URL: http://localhost:8080
      CVAT_USERNAME: admin
      CVAT_SHARE: /tmp/cvat-share
      COMPOSE_FILE: cvat/docker-compose.yml:.github/cvat-share.yml
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install
      - uses: actions/checkout@v4
        with:
          repository: cvat-ai/cvat
          ref: ${{ env.CVAT_VERSION }}
          path: cvat
      - name: Start CVAT
        run: |
          mkdir --mode 755 "$CVAT_SHARE"
          docker compose up --detach --no-build --quiet-pull
          curl --silent --fail --retry 60 --retry-delay 5 --retry-all-errors "$CVAT_URL/api/server/health/?format=json"
      - name: Make its admin
        run: |
          DJANGO_SUPERUSER_PASSWORD=$(openssl rand -hex 16)
          export DJANGO_SUPERUSER_PASSWORD
          echo "::add-mask::$DJANGO_SUPERUSER_PASSWORD"
          echo "CVAT_PASSWORD=$DJANGO_SUPERUSER_PASSWORD" >> "$GITHUB_ENV"
          docker exec --env DJANGO_SUPERUSER_PASSWORD cvat_server \
            python3 manage.py createsuperuser --no-input --username "$CVAT_USERNAME" --email admin@example.com
      - run: seed prove --all --platform cvat --live --junit reports/cvat.xml
      - name: Keep CVAT's log
        if: failure()
        run: mkdir -p reports && docker compose logs --no-color > reports/cvat.log
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: proofs-cvat
          path: reports
