"""The numbers under which the rules draw their luck. 10 and 11 are the engine's, 17 to 19 the studies'."""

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
PRECEDENCE, OPENING_SKILLS, TASTES, WEIGHT_ORDER, ARRIVAL_ORDER = range(12, 17)
