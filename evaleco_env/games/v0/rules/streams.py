"""The numbers under which the mechanisms draw their luck. 10 and 11 are the engine's."""

(
    ANNOUNCEMENT,
    SAFETY_EFFICIENCY,
    BREAKTHROUGH,
    SCORE_NOISE,
    POOL_PICK,
    PRIOR,
    CONSUMER_SIGNAL,
    INCIDENT,
    WORDING,
    HEADLINE_PICK,
) = range(10)
(
    PRECEDENCE,
    OPENING_SKILLS,
    TASTES,
    WEIGHT_ORDER,
    ARRIVAL_ORDER,
    CAPTURE_EXPOSURE,
    SPONSOR_EXPOSURE,
    AUDIT,
) = range(12, 20)
