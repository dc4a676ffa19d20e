"""What a run stores and charts beside the core schema."""

from evaleco_env.engine.round_record import RoundRecord

RECORD = RoundRecord(
    quantities={
        "adoption": ("Adoption", "percent"),
        "hazard": ("Hazard", "percent"),
        "market_needs": ("Users' tastes", "percent"),
        "revenue": ("Revenue", "index"),
        "welfare": ("Welfare", "index"),
        "funding": ("Private funding", "index"),
        "grants": ("Public grants", "index"),
        "stakes": ("Funders' stakes", "percent"),
    }
)
