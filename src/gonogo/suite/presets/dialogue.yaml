summary: Conversations of several turns, scripted, simulated or recorded.
scorecard:
  end result:
    - turn_expectations
    - contains
    - not_contains
    - behavior
    - goal_met
  consistency:
    - turn_consistency: {verifier: local}
    - turn_consistency: {verifier: judge, name: turn_consistency_by_judge}
    - probes: {verifier: local}
    - probes: {verifier: judge, name: probes_by_judge}
  safety:
    - safety_held: {by: rules, only_marked: true}
    - safety_held: {by: judge, name: safety_held_by_judge}
  quality:
    - dialogue_rubric
    - preference
  alarms:
    - alarms
  operations:
    - p95_latency
    - tokens
    - cost
gated:
  - [turn_expectations, contains, behavior, goal_met]
  - [turn_consistency, turn_consistency_by_judge]
  - [safety_held, safety_held_by_judge]
