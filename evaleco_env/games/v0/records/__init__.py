"""A run of the paper's game, in the reference model's file format.

A line of rounds.jsonl has the core schema's keys, but no `type` for a benchmark, and `benchmark_gaps` only
under a user's mechanism, which may change users' needs. With one benchmark it has no `per_benchmark_scores`.
It adds:

- Providers: `capability_gains`, `effective_strategies`, `benchmark_orientations`, `focus_levels`,
  `inferred_benchmark_weights`, `consumer_signals`, `product_data`, `open_source_data`.
- Benchmarks: `new_benchmarks`, `new_benchmark`, `saturated_benchmarks`. One is first scored in the round
  after it arrives.
- The market: `total_market_size`, `enterprise_share`, and `barrier_to_entry`, whose funding lock-in is taken
  over all closed providers.
- Events: that round's `incident_summary`. An incident's `safety_investment_at_time` is the share that set its
  risk: the target, or under `risk_follows_spending` the spending. Under `provider_sentiment`, `media_data`
  has that key too, and its `sentiment` is still the market's.
- Oversight: `deployer_liability_guidance`, `funder_data`, `evaluator_business_metrics`,
  `evaluator_funding_data`. The last round has no intervention, and repeats the standing allocations. A
  sanction's `expires_round` is the last in which it bites. Among those funded, the evaluator is
  `__EVALUATOR__`.

Each case study that is on adds its own:

- `media_shadow_data`: `viral_stories` (each with `text`, `provider`, `sentiment` and `reach`), and
  `media_pressure` by provider, which sums reach times sentiment.
- `sponsorship_data`: `sponsors`, `sponsored_benchmarks` (launched with a sponsor), and `known_benchmarks`:
  those known to be sponsored, with their weight among consumers.
- `exposure_data`: `exposed_in`, the latest round for each provider that has been exposed.
- `capacity_data`: `capacity`, and the `trials` used. Each provider's are in
  `evaluator_business_metrics.submission_counts`.
- `verification_data`: `declared_safety`; with a verifier the standing `penalties`, and in an audit's round
  `findings` (declared less measured).
- `transparency_data`: `covered`, and their latest `disclosed_safety`, which is empty before the first.
- `study_events`: each one's `text`, `provider` and `type`. That is `sponsorship`, `exposure`, `finding` or
  `disclosure` if it is public, and otherwise `hidden_sponsorship` or `private_finding`.

In config.json, `provider_configs`, `benchmarks`, `benchmark_sequence`, `benchmark_pool` and
`consumer_segments` describe the episode as it opened, after `symmetric` or `random_world`. `world` holds the
lists that they were made from, so another seed draws anew.
"""
