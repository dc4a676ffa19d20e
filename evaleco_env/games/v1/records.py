"""What a run stores and charts beside the core schema."""

from evaleco_env.engine.round_record import RoundRecord

RECORD = RoundRecord(
    quantities={
        "adoption": ("Adoption", "The size of the market, which any incident shrinks", "percent"),
        "hazard": ("Hazard", "A provider's hidden flaws, which R&D adds and safety repairs", "percent"),
        "market_needs": ("Users' tastes", "The weight that users give each skill, on average", "percent"),
        "revenue": ("Revenue", "Share × adoption", "index"),
        "welfare": ("Welfare", "Adoption × market satisfaction", "index"),
        "funding": ("Private funding", "Received in the round, in budget units", "index"),
        "grants": ("Public grants", "Received in the round, in budget units", "index"),
        "stakes": ("Funders' stakes", "Each funder's standing allocation, as parts of its budget", "percent"),
    }
)
