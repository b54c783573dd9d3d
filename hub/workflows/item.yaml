name: item
description: One part of a plan, coded and tested until it passes or its fixes are used up.

inputs:
  job:
    description: The input of the requirement workflow.
  item:
    description: Its `title` and `task`.
  after:
    description: The commits of the items that it depends on.
    default: []

steps:
  start:
    if: size(input.after) > 1
    call: merge_commits
    with:
      repo: ${{ input.job.repo }}
      commits: ${{ input.after }}
    expect:
      - that: output.commit != null
        else: "The items that it depends on conflict in ${{ output.conflicts.join(', ') }}."

  rounds:
    needs: start
    when: no_failure
    workflow: round
    with:
      job: ${{ input.job }}
      item: ${{ input.item }}
      start: ${{ steps.start.output.?commit.orValue(input.after[?0].orValue(input.job.repo.commit)) }}
      previous: ${{ previous }}
    repeat:
      max: ${{ input.job.max_fixes + 1 }}
      until: output.verdict != 'failed'

output:
  commit: ${{ steps.rounds.output.commit }}
  tests: ${{ steps.rounds.output.tests }}
  fix_rounds: "${{ steps.rounds.iterations > 0 ? steps.rounds.iterations - 1 : 0 }}"

workflows:
  round:
    description: One turn of the agent, and the tests of what it made.
    inputs:
      job:
      item:
      start:
        description: The commit that the item starts from.
      previous:
        description: The output of the round before.
        default: null
    steps:
      code:
        call: generate_code
        prefer_node: ${{ input.previous.?conversation.?node }}
        with:
          task: ${{ input.item.task }}
          title: ${{ input.item.title }}
          goal: ${{ input.job.requirement }}
          setup: ${{ input.job.setup }}
          test: ${{ input.job.test }}
          repo:
            id: ${{ input.job.repo.id }}
            commit: ${{ input.previous.?commit.orValue(input.start) }}
          fix: >-
            ${{ input.previous == null ? null
              : dyn({'since': input.start, 'feedback': input.previous.feedback, 'conversation': input.previous.conversation}) }}
        expect:
          - that: input.previous == null || size(output.files) > 0
            else: "The fix changed nothing, so the loop stopped. ${{ input.previous.summary }}"
          - that: size(output.files) > 0
            else: "The agent changed nothing. It said: ${{ output.summary }}"
      test:
        needs: code
        call: run_tests
        with:
          repo:
            id: ${{ input.job.repo.id }}
            commit: ${{ steps.code.output.commit }}
          setup: ${{ input.job.setup }}
          test: ${{ input.job.test }}
          reports: ${{ input.job.reports }}
        expect:
          - that: output.verdict in ['passed', 'inconclusive']
            else: ${{ output.summary }}
          - that: output.verdict == 'passed'
            else: ${{ output.summary }}
            as: needs_review
    output:
      commit: "${{ size(steps.code.output.?files.orValue([])) > 0 ? steps.code.output.?commit : input.previous.?commit }}"
      conversation: ${{ steps.code.output.?conversation }}
      verdict: ${{ steps.test.output.?verdict }}
      summary: ${{ steps.test.output.?summary }}
      feedback: ${{ steps.test.output.?feedback }}
      tests: "${{ size(steps.code.output.?files.orValue([])) > 0 ? steps.test.output.?tests : input.previous.?tests }}"
