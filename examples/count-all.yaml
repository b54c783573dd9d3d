# With examples/word-count-node.js running:
#   spokes run --workflow examples/count-all.yaml --input '{"texts": ["one two", "three"]}'
name: count-all
description: Counts the words of several texts in parallel, and adds them up.

inputs:
  texts:
  limit:
    default: 1000

steps:
  counts:
    for_each: ${{ input.texts }}
    call: count_words
    with:
      text: ${{ item }}

  total:
    needs: counts
    set: ${{ sum(steps.counts.output.map(each, each.output.words)) }}
    expect:
      - that: output <= input.limit
        else: ${{ output }} words are more than ${{ input.limit }}.

output:
  words: ${{ steps.total.output }}
