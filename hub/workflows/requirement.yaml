name: requirement
description: Plans a requirement or takes a task list, has each item coded and tested, merges them, and writes the record.

inputs:
  requirement:
    description: What to build or change. With `items`, what they have in common.
    default: ""
  items:
    description: A task list, in place of the planner's.
    default: null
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
  known_failures:
    description: The tests that may fail.
    default: []
  max_fixes:
    description: How often failing work goes back to the agent.
    default: 3
  onto:
    description: The commit to merge the items into, if not the one that they started from.
    default: null
  carried:
    description: By item id, the outputs of an earlier run of the same items.
    default: {}
  resolutions:
    description: The conflicts that an earlier run has resolved.
    default: []

steps:
  baseline:
    description: Nothing is spent on a repository whose tests cannot start.
    call: run_tests
    with:
      repo: ${{ input.repo }}
      setup: ${{ input.setup }}
      test: ${{ input.test }}
      reports: ${{ input.reports }}
      known_failures: ${{ input.known_failures }}
      # A person's retry suggests that something has been mended.
      cached: ${{ run.generation == 0 }}
    expect:
      - that: output.verdict != 'broken'
        else: ${{ output.summary }}

  job:
    description: What every item needs to know.
    needs: baseline
    set:
      goal: ${{ input.requirement }}
      repo_id: ${{ input.repo.id }}
      base:
        commit: ${{ input.repo.commit }}
        results: ${{ steps.baseline.output.results }}
      setup: ${{ input.setup }}
      test: ${{ input.test }}
      reports: ${{ input.reports }}
      known_failures: ${{ input.known_failures }}
      hold_old_failures: ${{ input.items != null && size(input.items) > 1 }}
      max_fixes: ${{ input.max_fixes }}

  plan:
    needs: baseline
    if: input.items == null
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
    needs: [job, plan]
    when: no_failure
    for_each: "${{ input.items != null ? input.items : steps.plan.output.items }}"
    workflow: item
    with:
      job: ${{ steps.job.output }}
      item: ${{ item }}
      after: >-
        ${{ dependencies.map(each, {'title': each.item.title, 'commit': each.output.commit,
                                    'results': each.output.results, 'holds': each.output.holds}) }}
      # A retry has replaced it because what it builds on has changed, so only what people said of it still counts.
      from: "${{ replaced == null ? input.carried[?string(item.id)].orValue(null) : null }}"
      earlier: "${{ replaced == null ? null : dyn({'notes': replaced.notes, 'correction': replaced.correction}) }}"

  integrate:
    description: A lone item that started from the base is the result as it stands.
    needs: items
    when: always
    if: >-
      steps.items.output != null && steps.items.output.exists(each, each.status == 'succeeded'
        && (size(steps.items.output) > 1 || input.onto != null || each.output.base.commit != input.repo.commit))
    workflow: integration
    with:
      job: ${{ steps.job.output }}
      onto: "${{ input.onto == null ? steps.job.output.base : dyn({'commit': input.onto}) }}"
      items: >-
        ${{ steps.items.output.filter(each, each.status == 'succeeded').map(each,
              {'index': each.index, 'title': each.item.title, 'commit': each.output.commit,
               'results': each.output.results, 'holds': each.output.holds}) }}
      resolutions: ${{ replaced.?resolutions.orValue(input.resolutions) }}
    expect:
      - that: size(output.left_out) == 0
        else: "${{ output.left_out.map(each, each.title + ': ' + each.reason) }}"

  result:
    needs: integrate
    when: always
    if: steps.items.output != null
    set: >-
      ${{ steps.integrate.status != 'skipped' ? steps.integrate.output
          : size(steps.items.output) == 1 ? steps.items.output[0].output : null }}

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
  # After a cancel, `result` has not run.
  commit: "${{ steps.result.status == 'cancelled' && size(steps.items.output) == 1 ? steps.items.output[0].output.?commit : steps.result.output.?commit }}"
  tests: ${{ steps.result.output.?tests }}
  fix_rounds: ${{ sum(steps.items.output.map(each, each.output.?fix_rounds.orValue(0))) }}
  gate: ${{ steps.result.output.?gate }}
  left_out: ${{ steps.integrate.output.?left_out }}
  resolutions: ${{ steps.integrate.output.?resolutions }}
  already_failing: ${{ steps.baseline.output.failures.map(each, each.id) }}
  record: ${{ steps.record.output.?markdown }}
