name: requirement
description: Plans a requirement, has each part coded and tested, tests the whole, and writes the record.

inputs:
  requirement:
    description: What to build or change.
  repo:
    description: The repository, and the commit to start from.
  test:
    description: The test command.
  setup:
    description: A command that prepares a fresh checkout.
    default: null
  reports:
    description: Globs of the report files that the test command writes.
    default: []
  max_fixes:
    description: How often failing work goes back to the agent.
    default: 3

steps:
  baseline:
    description: Nothing is spent on a repository whose tests cannot start.
    call: run_tests
    with:
      repo: ${{ input.repo }}
      setup: ${{ input.setup }}
      test: ${{ input.test }}
      reports: ${{ input.reports }}
    expect:
      - that: output.verdict != 'broken'
        else: ${{ output.summary }}

  plan:
    needs: baseline
    call: plan
    with:
      requirement: ${{ input.requirement }}
      repo: ${{ input.repo }}
      rejected: "${{ previous == null ? null : dyn({'plan': previous.items, 'reason': plan_problem(previous.items)}) }}"
    repeat:
      max: 2
      until: plan_problem(output.items) == ''
    expect:
      - that: plan_problem(output.items) == ''
        else: "The planner gave a bad plan twice. ${{ plan_problem(output.items) }}"

  items:
    needs: plan
    for_each: ${{ steps.plan.output.items }}
    workflow: item
    with:
      job: ${{ input }}
      item: ${{ item }}
      after: ${{ dependencies.map(other, other.output.commit) }}

  merge:
    needs: items
    call: merge_commits
    if: size(steps.items.output) > 1
    with:
      repo: ${{ input.repo }}
      commits: ${{ steps.items.output.map(each, each.output.commit) }}
    expect:
      - that: output.commit != null
        else: "The items conflict in ${{ output.conflicts.join(', ') }}. Each has a branch of its own."

  verify:
    description: The merged commit is tested too, unless it is an item's own.
    needs: merge
    if: "!steps.items.output.exists(each, each.output.commit == steps.merge.output.commit)"
    call: run_tests
    with:
      repo:
        id: ${{ input.repo.id }}
        commit: ${{ steps.merge.output.commit }}
      setup: ${{ input.setup }}
      test: ${{ input.test }}
      reports: ${{ input.reports }}
    expect:
      - that: output.verdict in ['passed', 'inconclusive']
        else: "The items pass alone, but not merged. ${{ output.summary }}"
      - that: output.verdict == 'passed'
        else: ${{ output.summary }}
        as: needs_review

  result:
    needs: verify
    when: always
    if: steps.items.output != null
    set:
      commit: "${{ size(steps.items.output) == 1 ? steps.items.output[0].output.?commit : steps.merge.output.?commit }}"

  record:
    needs: result
    when: always
    allow_failure: true
    call: summarise_run
    with:
      run_id: ${{ run.id }}
      outcome:
        status: ${{ run.status }}
        reasons: ${{ run.reasons }}
        commit: ${{ steps.result.output.?commit }}

output:
  commit: ${{ steps.result.output.?commit }}
  tests: >-
    ${{ steps.verify.output != null ? steps.verify.output.tests
      : steps.items.output.filter(each, each.output.?commit.orValue('') == steps.result.output.commit)[0].output.tests }}
  fix_rounds: ${{ sum(steps.items.output.map(each, each.output.?fix_rounds.orValue(0))) }}
  record: ${{ steps.record.output.?markdown }}
