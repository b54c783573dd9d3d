name: integration
description: Merges commits into one that passes the gate. A conflict goes to an agent, and what breaks the others is left out.

inputs:
  job:
  onto:
    description: The commit to merge into.
  items:
  resolutions:
    description: Conflicts that have been resolved before, and need not be paid for again.
    default: []

steps:
  passes:
    description: Each pass goes as far as the next conflict.
    workflow: integration-pass
    with:
      job: ${{ input.job }}
      onto: ${{ input.onto }}
      items: ${{ input.items }}
      resolutions: ${{ previous.?resolutions.orValue(input.resolutions) }}
      so_far: ${{ previous.?merged }}
    repeat:
      max: ${{ size(input.items) + 1 }}
      until: output.merged.?conflict.orValue(null) == null

output:
  commit: ${{ steps.passes.output.merged.commit }}
  results: ${{ steps.passes.output.merged.tested.?results }}
  tests: ${{ steps.passes.output.merged.tested.?tests }}
  gate: ${{ steps.passes.output.merged.tested.?gate }}
  left_out: ${{ steps.passes.output.merged.left_out }}
  resolutions: ${{ steps.passes.output.?resolutions.orValue(input.resolutions) }}

workflows:
  integration-pass:
    inputs:
      job:
      onto:
      items:
      resolutions:
      so_far:
        default: null
    steps:
      resolve:
        if: input.so_far != null
        allow_failure: true
        workflow: round
        with:
          job: ${{ input.job }}
          item:
            title: Resolve a merge conflict
            task: >-
              Resolve the merge conflicts in: ${{ input.so_far.conflict.files.join(', ') }}.
              Keep the work of both sides, and leave no conflict marker.
          start: ${{ input.so_far.conflict.commit }}
          bases: ${{ input.so_far.conflict.sides }}
          conflicted: ${{ input.so_far.conflict.files }}
          accepted: ${{ union(input.items.map(each, each.holds)) }}
          previous: ${{ previous }}
          iteration: ${{ iteration }}
        repeat:
          max: ${{ input.job.max_fixes + 1 }}
          until: output.verdict != 'failed'
      merge:
        needs: resolve
        when: always
        call: integrate_commits
        with:
          repo_id: ${{ input.job.repo_id }}
          onto: ${{ input.onto }}
          items: ${{ input.items }}
          setup: ${{ input.job.setup }}
          test: ${{ input.job.test }}
          reports: ${{ input.job.reports }}
          known_failures: ${{ input.job.known_failures }}
          hold_old_failures: ${{ input.job.hold_old_failures }}
          resolutions: ${{ input.resolutions }}
          so_far: ${{ input.so_far }}
          resolved:
            commit: "${{ steps.resolve.status == 'succeeded' ? steps.resolve.output.commit : null }}"
            reasons: ${{ steps.resolve.reasons }}
    output:
      merged: ${{ steps.merge.output }}
      resolutions: ${{ steps.merge.output.?resolutions.orValue(input.resolutions) }}
