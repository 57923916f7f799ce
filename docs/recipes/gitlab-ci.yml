# Add to .gitlab-ci.yml. Set the CI/CD variables ASSAY_GIT_URL, ANTHROPIC_API_KEY and GITLAB_TOKEN,
# which is an access token with the scope api. Mask the last two. Protect none: this job would not get it.
# The runner must allow user namespaces. If your `stages` have no `test`, give the job a `stage`.
# Your other jobs must run in merge request pipelines too, or a merge will depend on this one alone.
assay:
  image: node:24
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  needs: []
  interruptible: true
  resource_group: assay-$CI_MERGE_REQUEST_IID
  timeout: 45m
  variables:
    # Nothing is checked out, so the change's own .npmrc has no say.
    GIT_STRATEGY: none
  before_script:
    - cd "$(mktemp -d)"
    - npm install --prefix . "git+$ASSAY_GIT_URL"
  script:
    - node_modules/.bin/assay review --pr "$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID" --post --max-usd 2
