summary: "Answers to questions: whether they match, are made up, are refused rightly, and know how sure they are."
scorecard:
  match:
    - exact_match
    - token_f1
    - contains
    - not_contains
    - equivalence: {verifier: local}
    - equivalence: {verifier: judge, name: equivalence_by_judge}
  hallucination:
    - hallucination: {verifier: local, source: [context, attachment]}
    - hallucination: {verifier: judge, source: [context, attachment], name: hallucination_by_judge}
    - distortion: {source: [context, attachment], kinds: [values, negation, certainty, unrelated]}
  behaviour:
    - behavior
    - refusal
    - answer_relevance
  confidence:
    - calibration
  operations:
    - p95_latency
    - tokens
    - cost
gated:
  - [equivalence, contains]
  # Beside references that are whole sentences `contains` is always 0, and only token_f1 would see a drop.
  - [hallucination, token_f1, distortion]
  - [behavior, not_contains, answer_relevance]
