# Save as .gitea/workflows/assay.yml. Set the variable ASSAY_GIT_URL and the secret ANTHROPIC_API_KEY.
# The runner needs Node 20.20 or newer, and must allow user namespaces.
name: Assay
on: pull_request
permissions:
  contents: read
  issues: write
  pull-requests: write
jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      # Nothing is checked out, so the change's own .npmrc has no say.
      - run: npm install --prefix . "git+$ASSAY_GIT_URL"
        env:
          ASSAY_GIT_URL: ${{ vars.ASSAY_GIT_URL }}
      - name: Review
        run: node_modules/.bin/assay review --pr "$PULL_URL" --post --max-usd 2
        env:
          PULL_URL: ${{ github.server_url }}/${{ github.repository }}/pulls/${{ github.event.pull_request.number }}
          GITEA_SERVER_URL: ${{ github.server_url }}
          GITEA_TOKEN: ${{ secrets.GITEA_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
