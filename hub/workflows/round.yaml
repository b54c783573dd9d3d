name: round
description: One turn of the agent, and the gate on what it made.

inputs:
  job:
  item:
  start:
    description: The commit that the first try starts from.
  bases:
    description: The commits that the gate compares with.
  previous:
    description: The output of the round before.
    default: null
  iteration:
    default: 0
  from:
    description: Work to gate in place of a turn of the agent.
    default: null
  note:
    default: null
  accepted:
    description: The holds that a person has accepted.
    default: []
  conflicted:
    description: The files in which no conflict marker may be left.
    default: []

steps:
  brief:
    set:
      notes: "${{ input.previous.?notes.orValue(input.from.?notes.orValue([])) + (input.note == null ? [] : [input.note]) }}"
      trees: "${{ input.iteration == 0 ? [] : input.previous.trees }}"
      is_fix: ${{ input.previous.?commit.orValue(null) != null }}

  code:
    needs: brief
    if: input.from == null
    call: generate_code
    tier: ${{ input.iteration + 1 }}
    prefer_node: ${{ input.previous.?conversation.?node }}
    with:
      task: ${{ input.item.task }}
      title: ${{ input.item.title }}
      goal: ${{ input.job.goal }}
      notes: ${{ steps.brief.output.notes }}
      setup: ${{ input.job.setup }}
      test: ${{ input.job.test }}
      known_failures: ${{ input.job.known_failures }}
      repo:
        id: ${{ input.job.repo_id }}
        commit: "${{ steps.brief.output.is_fix ? input.previous.commit : input.start }}"
      fix: >-
        ${{ !steps.brief.output.is_fix ? null : dyn({'since': input.start,
              'feedback': input.previous.tested.?feedback.orValue(''), 'conversation': input.previous.conversation}) }}
    expect:
      - that: size(output.files) > 0 || input.iteration > 0
        else: "The agent changed nothing. It said: ${{ output.summary }}"
      - that: size(output.files) > 0 && !(output.tree in steps.brief.output.trees)
        else: "The fix gave the same files as an earlier round, so the loop stopped. ${{ input.previous.tested.summary }}"

  test:
    needs: code
    when: no_failure
    call: run_tests
    with:
      repo:
        id: ${{ input.job.repo_id }}
        commit: "${{ input.from != null ? input.from.commit : steps.code.output.commit }}"
      setup: ${{ input.job.setup }}
      test: ${{ input.job.test }}
      reports: ${{ input.job.reports }}
      known_failures: ${{ input.job.known_failures }}
      hold_old_failures: ${{ input.job.hold_old_failures }}
      bases: ${{ input.bases }}
      accepted: "${{ input.from.?accepted_by.orValue(null) != null ? input.from.holds : input.accepted }}"
      conflicted: ${{ input.conflicted }}
      must_change: true
      cached: ${{ input.from.?base.hasValue() && run.generation == 0 }}
    expect:
      - that: output.verdict in ['passed', 'needs_review']
        else: ${{ output.summary }}
      - that: output.verdict == 'passed'
        else: ${{ output.reasons }}
        as: needs_review

output:
  commit: "${{ steps.code.status in ['succeeded', 'skipped'] ? steps.code.output.?commit.or(input.from.?commit) : input.previous.?commit }}"
  tested: "${{ steps.code.status in ['succeeded', 'skipped'] ? steps.test.output : input.previous.?tested.orValue(null) }}"
  verdict: ${{ steps.test.output.?verdict }}
  conversation: ${{ steps.code.output.?conversation.or(input.previous.?conversation) }}
  notes: ${{ steps.brief.output.notes }}
  has_open_note: >-
    ${{ !(steps.code.status in ['succeeded', 'skipped']) && (input.note != null || input.previous.?has_open_note.orValue(false)) }}
  # A person's own commit. Work from an earlier run has a `base`.
  correction: "${{ input.from == null ? input.previous.?correction : input.from.?base.hasValue() ? input.from.?correction : input.from.?commit }}"
  trees: "${{ steps.brief.output.trees + (steps.code.output == null ? [] : [steps.code.output.tree]) }}"
  fixes: "${{ input.previous.?fixes.orValue(input.from.?fix_rounds.orValue(0)) + (steps.brief.output.is_fix && input.from == null ? 1 : 0) }}"
