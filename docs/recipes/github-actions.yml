# Save as .github/workflows/assay.yml. Set the variable ASSAY_GIT_URL and the secret ANTHROPIC_API_KEY.
name: Assay
on: pull_request
permissions:
  contents: read
  issues: read
  pull-requests: write
concurrency:
  group: assay-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # The jail needs user namespaces, which this image restricts.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # Nothing is checked out, so the change's own .npmrc has no say.
      - run: npm install --prefix . "git+$ASSAY_GIT_URL"
        working-directory: ${{ runner.temp }}
        env:
          ASSAY_GIT_URL: ${{ vars.ASSAY_GIT_URL }}
      - name: Review
        run: |
          "$RUNNER_TEMP/node_modules/.bin/assay" review --pr "$PULL_URL" --post \
            --max-usd 2 --format markdown >> "$GITHUB_STEP_SUMMARY"
        env:
          PULL_URL: ${{ github.event.pull_request.html_url }}
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
