name: item
description: One part of a plan, coded and tested until it passes or its fixes are used up.

inputs:
  job:
    description: The output of the requirement workflow's `job` step.
  item:
    description: Its `title` and `task`.
  after:
    description: The items that it builds on.
    default: []
  from:
    description: Work that is there already, by a person or an earlier run. Its `commit` is gated in place of a first try.
    default: null
  earlier:
    description: The `notes` on, and any `correction` of, the item that this one replaces.
    default: null
  note:
    description: A person's comment on the work so far.
    default: null

steps:
  merge:
    if: size(input.after) > 1 && !input.from.?base.hasValue()
    workflow: integration
    shared: true
    with:
      job: ${{ input.job }}
      onto: ${{ input.job.base }}
      items: ${{ input.after }}
      resolutions: ${{ replaced.?resolutions.orValue([]) }}
    expect:
      - that: size(output.left_out) == 0
        else: '${{ output.left_out.map(each, ''It builds on "'' + each.title + ''". '' + each.reason) }}'

  start:
    needs: merge
    when: no_failure
    set: >-
      ${{ input.from.?base.orValue(steps.merge.output != null ? steps.merge.output : input.after[?0].orValue(input.job.base)) }}

  rounds:
    needs: start
    workflow: round
    with:
      job: ${{ input.job }}
      item: ${{ input.item }}
      start: ${{ steps.start.output.commit }}
      bases: ["${{ {'commit': steps.start.output.commit, 'results': steps.start.output.?results} }}"]
      previous: "${{ iteration > 0 ? previous : replaced != null ? replaced : input.from.?resume.orValue(input.earlier) }}"
      iteration: ${{ iteration }}
      from: "${{ iteration == 0 && !input.from.?resume.hasValue() ? input.from : null }}"
      note: "${{ iteration == 0 ? input.note : null }}"
    repeat:
      # Nothing is paid for work that came in from outside, until a person asks for a retry.
      max: "${{ input.from != null && iteration == 0 && !input.from.?unfinished.orValue(false) ? 1.0 : input.job.max_fixes + 1 }}"
      until: output.verdict != 'failed'

  check:
    needs: rounds
    if: input.earlier.?correction.orValue(null) != null && input.from == null
    set: ${{ input.earlier.correction }}
    expect:
      - that: false
        else: It was coded again on a changed dependency, so your correction ${{ output }} is not in it.
        as: needs_review

output:
  commit: ${{ steps.rounds.output.commit }}
  tests: ${{ steps.rounds.output.tested.tests }}
  fix_rounds: ${{ steps.rounds.output.fixes }}
  accepted_by: "${{ steps.rounds.iterations == 1 && steps.rounds.status == 'succeeded' ? input.from.?accepted_by.orValue(null) : null }}"
  gate: ${{ steps.rounds.output.tested.gate }}
  results: ${{ steps.rounds.output.tested.results }}
  holds: ${{ union(input.after.map(each, each.holds) + [steps.rounds.output.tested.holds]) }}
  notes: ${{ steps.rounds.output.?notes.orValue(input.earlier.?notes.orValue([])) }}
  has_open_note: ${{ steps.rounds.output.has_open_note }}
  correction: ${{ steps.rounds.output.?correction.or(input.earlier.?correction) }}
  base: "${{ {'commit': steps.start.output.commit, 'results': steps.start.output.?results} }}"
  after: ${{ input.from.?after.orValue(input.after.map(each, each.commit)) }}
