# Updates the results each morning, and republishes a site on GitHub Pages.
#
# 1. Copy this file to .github/workflows/ in a repository of its own.
# 2. Fill in the four settings under `env`.
# 3. Under Settings, Pages, choose "GitHub Actions" as the source.
#
# Each run commits the store (home/) and the site (site/), so that recorded forecasts and old
# addresses last. A cache would not do: GitHub drops one that is unused for seven days.
# Whoever can read the repository can read the store.
name: Publish forecasts

on:
  schedule:
    - cron: "17 5 * * *" # in UTC, and off the hour, when GitHub is busiest
  workflow_dispatch:

env:
  # Formbook is not on PyPI. Give a git address, or a path in this repository.
  SOURCE: git+https://example.org/your-copy-of/formbook.git
  COMPETITION: asian-cup-2027
  POOL: men-international
  CREDIT: Formbook

permissions:
  contents: write
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    env:
      FORMBOOK_HOME: home
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }} # the latest commit, even if this run had to wait for another

      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install Formbook
        run: pip install "$SOURCE"

      - id: pages
        uses: actions/configure-pages@v6

      - name: Download results
        run: formbook update "$POOL"

      - name: Record the forecasts of coming matches
        run: formbook record "$COMPETITION"
        continue-on-error: true # there may be none

      - name: Write the site
        run: formbook publish "$COMPETITION" --out site --credit "$CREDIT" --url "$URL"
        env:
          URL: ${{ steps.pages.outputs.base_url }}

      - name: Keep the store and the site
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add --force -- home site ":(exclude)home/cache"
          git diff --cached --quiet || git commit --quiet --message "Publish the forecasts"
          git push

      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

      - id: deployment
        uses: actions/deploy-pages@v5
